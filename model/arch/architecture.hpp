// A model as a sequence of blocks built from a few parts. Nothing past the readers knows a model type.
#pragma once

#include <string>

#include "base/message.hpp"
#include "model/arch/image.hpp"
#include "model/arch/layers.hpp"

namespace meshplan {

// Spectrograms of speech have a frame every 10 ms.
inline constexpr Count kFramesPerSecond = 100;

// What flows into a block that does not work on the sequence's tokens.
struct Stream {
  enum class Kind : std::uint8_t {
    tower,    // The patches of a language model's images flow in.
    pixels,   // A feature map flows in.
    samples,  // One vector flows in for each sample.
    audio,    // The frames of a language model's sound flow in.
    encoder,  // Each sample has a fixed number of positions, which are its grid's `extra`.
  };
  Kind kind = Kind::samples;
  Count width = 0;
  Grid grid;
  Norm norm;
  bool clamps = false;  // Its linear layers clamp their inputs and outputs.

  [[nodiscard]] bool is_tower() const { return kind == Kind::tower || kind == Kind::audio; }
  bool operator==(const Stream&) const = default;
};

// The unit of pipelining, sharding and recomputation.
struct Block {
  std::vector<Part> parts;
  std::optional<Stream> stream;

  // Of a tower or an encoder, transformers checkpoints only the layers of plain attention.
  [[nodiscard]] bool can_recompute() const;
  bool operator==(const Block&) const = default;
};

enum class SampleKind : std::uint8_t { sequence, image, features };

struct Vision {
  ImageSize size;      // It applies where the job gives none.
  Grid tokens;         // An image becomes these tokens of the sequence.
  bool fixed = false;  // Every image is resized or tiled to `size`.
};

// What a degree of parallelism has to divide: the greatest common divisor over the layers, or 0 for none.
struct Splits {
  Count heads = 0;
  Count kv_heads = 0;
  Count recurrent_heads = 0;
  Count widths = 0;
  std::optional<Count> window;  // It is the shortest of any layer.
  bool causal = true;
  bool chain = true;  // Only the stream passes from layer to layer, so the model can be pipelined.
};

struct Architecture {
  std::string name;
  Count hidden = 0;
  Norm norm;
  std::optional<Count> max_positions;
  SampleKind sample = SampleKind::sequence;
  std::optional<Vision> vision;
  bool lacks_sdpa = false;     // transformers runs its attention eagerly, unless given another kernel.
  bool mxfp4_experts = false;  // The checkpoint holds its experts in MXFP4.
  std::vector<Block> kinds;    // Each distinct block is here once, so that it is costed once.
  std::vector<int> blocks;     // These index `kinds`: the embedding, any tower, each layer, and the head.
  int tower_blocks = 0;        // They stay on the stage of the embedding.
  Splits splits;
  std::optional<TraceConditions> traced;
  std::vector<Message> notes;
  Count streams = 1;       // This many residual streams pass from layer to layer.
  std::string model_type;  // It is the config's, if the model was read from one.

  // Appends a block, and keeps the members above in step.
  void add(Block block);

  // The embedding and the head are no layers.
  [[nodiscard]] Count layers() const { return std::ssize(blocks) - tower_blocks - 2; }
  [[nodiscard]] bool is_transformer() const { return splits.heads > 0; }
  [[nodiscard]] bool has_tower() const { return tower_blocks > 0 && vision; }
  [[nodiscard]] bool has_audio_tower() const { return audio_tokens(1) > 0; }
  // Sound becomes this many tokens of the sequence.
  [[nodiscard]] Count audio_tokens(Count seconds) const;
  [[nodiscard]] bool is_tied() const;

  // The first part of a type outside the tower, or null.
  template <class P>
  [[nodiscard]] const P* find() const {
    for (const Block& block : kinds) {
      if (is_in_tower(block)) continue;
      for (const Part& part : block.parts) {
        if (const P* found = std::get_if<P>(&part)) return found;
      }
    }
    return nullptr;
  }

  static bool is_in_tower(const Block& block) { return block.stream && block.stream->is_tower(); }
};

}  // namespace meshplan
