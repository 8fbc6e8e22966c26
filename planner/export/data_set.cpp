#include "planner/export/data_set.hpp"

#include <algorithm>

#include "base/text.hpp"
#include "model/data/row_sample.hpp"
#include "planner/targets/template_context.hpp"

namespace meshplan {
namespace {

namespace fs = std::filesystem;

enum class DataForm : std::uint8_t {
  unknown,
  text,
  chat,
  sharegpt,
  answers,
  pairs,
  chat_pairs,
  prompts,
  tokens
};
constexpr auto enum_names(DataForm /*tag*/) {
  return names("unknown", "text", "chat", "sharegpt", "answers", "pairs", "chat-pairs", "prompts", "tokens");
}

struct DataColumns {
  DataForm form = DataForm::unknown;
  EnumMap<ColumnRole, std::vector<std::string>> names;
};

DataColumns columns_of(const fs::path& file, const Recipe& recipe) {
  const RowUse plain = takes_pairs(recipe.task) ? RowUse::pair : RowUse::sample;
  const RowSample rows = sample_rows(file, recipe.generates() ? RowUse::prompt : plain);
  DataColumns columns;
  for (const std::string& name : rows.columns) columns.names[kind_of_column(name).role].push_back(name);
  // An instruction comes before what it is to be applied to.
  std::ranges::stable_partition(columns.names[ColumnRole::prompt], [](const std::string& name) {
    return fold(name) != "input" && fold(name) != "context";
  });
  if (rows.sequences.empty())
    return {rows.counting == Counting::token_ids ? DataForm::tokens : DataForm::unknown};
  const bool is_chat = !rows.sequences.front().messages.empty();
  const std::vector<std::string>& whole = columns.names[ColumnRole::whole];
  if (takes_pairs(recipe.task)) {
    columns.form = is_chat ? DataForm::chat_pairs : DataForm::pairs;
  } else if (whole.empty()) {
    columns.form = recipe.generates() ? DataForm::prompts : DataForm::answers;
  } else if (is_chat) {
    columns.form = fold(whole.front()) == "conversations" ? DataForm::sharegpt : DataForm::chat;
  } else {
    columns.form = DataForm::text;
  }
  return columns;
}

// These are the names that `datasets` gives to its loaders of files.
std::string loader_of(const fs::path& file) {
  const std::string extension = fold(file.extension().string());
  if (extension == ".csv" || extension == ".parquet") return extension.substr(1);
  return extension == ".json" || extension == ".jsonl" || extension == ".ndjson" ? "json" : "";
}

// One letter after a space is one token in every tokenizer that we know.
std::string words_of_length(Count tokens) {
  std::string text = "a";
  for (Count token = 1; token < tokens; ++token) text += " a";
  return text;
}

}  // namespace

void add_data_set(TemplateContext& context, const Job& job, std::string name,
                  const fs::path& working_folder) {
  const DataFile* measured = file_of(job.lengths.get());
  if (name.empty() && measured != nullptr && measured->counting != Counting::stated) {
    const fs::path near = fs::path(measured->path).lexically_proximate(working_folder);
    name = *near.begin() == ".." ? measured->path : near.string();
  }
  const fs::path file = working_folder / name;
  const std::string loader = loader_of(file);
  std::error_code absent;
  const bool is_here = !loader.empty() && fs::is_regular_file(file, absent);
  const DataColumns columns = is_here ? columns_of(file, job.recipe) : DataColumns();
  const auto column = [&](ColumnRole role, std::size_t index = 0) {
    return Text{index < columns.names[role].size() ? columns.names[role][index] : ""};
  };
  context.add({{"data", Text{name}},
               {"data_loader", Word{loader}},
               {"data_is_here", is_here},
               {"data_form", Word{std::string(name_of(columns.form)), kEnumNames<DataForm>}},
               {"text_column", column(ColumnRole::whole)},
               {"prompt_column", column(ColumnRole::prompt)},
               {"input_column", column(ColumnRole::prompt, 1)},
               {"answer_column", column(ColumnRole::answer)},
               {"chosen_column", column(ColumnRole::chosen)},
               {"rejected_column", column(ColumnRole::rejected)}});
}

std::string made_up_rows(const Recipe& recipe, Count steps) {
  // The reward trainers drop a pair that is too long, so each leaves room for its last token.
  const std::string answer = words_of_length(recipe.seq_len - (recipe.task == TaskKind::reward ? 2 : 0));
  nlohmann::json row{{"text", answer}};
  if (takes_pairs(recipe.task))
    row = {{"prompt", "a"}, {"chosen", " " + answer}, {"rejected", " b" + answer.substr(1)}};
  if (recipe.generates()) row = {{"prompt", words_of_length(recipe.rollout.prompt_len.value_or(1))}};
  const std::string line = row.dump() + "\n";
  std::string rows;
  for (Count each = 0; each < recipe.global_batch * (steps + 1); ++each) rows += line;
  return rows;
}

}  // namespace meshplan
