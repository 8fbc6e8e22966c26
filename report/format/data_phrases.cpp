#include "report/format/data_phrases.hpp"

#include <cmath>

#include "base/messages/common.hpp"
#include "base/messages/data.hpp"
#include "base/text.hpp"
#include "model/data/lengths.hpp"

namespace meshplan {
namespace {

// Less is within the forecast's own error.
constexpr double kWorthPacking = 0.05;

Message describe_file(const DataFile& file, const Lengths& lengths) {
  Messages quoted;
  for (const std::string& column : file.columns) quoted.push_back(msg::quoted(column));
  const Message columns = joined(quoted, msg::list_and);
  const EnumMap<Counting, const MessageKindOf<1>*> kinds{
      {&msg::data_as_stated, &msg::data_as_stated, &msg::data_as_tokenized, &msg::data_as_estimated}};
  const Message counted = (*kinds[file.counting])(columns);
  return msg::data_of_file(std::filesystem::path(file.path).filename().string(),
                           format_count(real(file.rows)), std::llround(lengths.mean),
                           std::llround(lengths.spread),
                           file.measured < file.rows ? msg::data_in_sample(counted, file.measured) : counted);
}

}  // namespace

Messages describe_data(const Job& job, const Forecast& forecast) {
  if (!forecast.data) return {};
  const DataUse& use = *forecast.data;
  Messages lines;
  if (const DataFile* file = file_of(job.lengths.get())) lines.push_back(describe_file(*file, *job.lengths));
  const std::string rate = format_count(forecast.prediction.tokens_per_second());
  lines.push_back(msg::data_tokens(forecast.run
                                       ? msg::data_run_tokens(format_count(forecast.run->tokens), rate)
                                       : msg::data_rate_only(rate),
                                   Percent{use.padding}, Percent{use.truncated_tokens}));
  if (use.worst_batch > std::round(use.mean_batch)) {
    const Message worst =
        use.unlucky_batch > use.worst_batch
            ? msg::data_unlucky(std::llround(use.worst_batch), std::llround(use.unlucky_batch))
            : msg::verbatim(std::llround(use.worst_batch));
    const Message batches = msg::data_batches(std::llround(use.mean_batch), worst);
    lines.push_back(use.wait > 0 ? msg::space(batches, msg::data_wait(Percent{use.wait})) : batches);
  }
  if (use.packed && use.packed->saving >= kWorthPacking)
    lines.push_back(msg::data_packing_saves(Percent{use.packed->saving}, use.packed->global_batch,
                                            use.packed->micro_batch));
  return lines;
}

}  // namespace meshplan
