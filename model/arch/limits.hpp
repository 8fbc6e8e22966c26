// Bounds on input, far above any real job, that keep every count inside 64 bits.
#pragma once

#include "base/documents/fields.hpp"

namespace meshplan {

inline constexpr double kBinaryK = 1024;  // In a width, a length or a batch, `8k` means 8192.

inline constexpr Range kLayerRange{1, 1024};
inline constexpr Range kWidthRange{1, 1 << 20, kBinaryK};
inline constexpr Range kHeadRange{1, 4096};
inline constexpr Range kExpertRange{1, 4096};
inline constexpr Range kVocabRange{1, 1 << 24};
inline constexpr Range kSequenceRange{1, 1 << 26, kBinaryK};
inline constexpr Range kBatchRange{1, 1 << 24, kBinaryK};
inline constexpr Range kPixelRange{1, 1 << 14};
inline constexpr Range kFactorRange{1, 64};
inline constexpr Range kImagesRange{0, 1 << 12};
inline constexpr Range kAudioSecondsRange{0, 1 << 16};
inline constexpr Range kTablesRange{1, 4096};
inline constexpr Range kRowsRange{1, 1e11};
inline constexpr Range kGpuRange{1, 1 << 21, kBinaryK};

constexpr Range or_zero(Range range) { return {0, range.most, range.thousand}; }

}  // namespace meshplan
