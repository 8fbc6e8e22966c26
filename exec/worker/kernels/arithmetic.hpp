// The worker's own kernels. NVRTC compiles this text for a GPU and the compiler for a CPU, so it includes
// nothing.
//
// A kernel is called for one block of threads, which takes every `block.blocks`-th row. On a CPU a block is
// one thread. Rows are read in packs of eight elements, and all arithmetic is in fp32.
#ifndef MESHPLAN_KERNELS_ARITHMETIC
#define MESHPLAN_KERNELS_ARITHMETIC

namespace meshplan::worker::kernels {

using Index = long long;

constexpr int kPack = 8;

struct Bf16 {
  unsigned short bits;
};

// The alignment lets a GPU move it in loads of 16 bytes.
template <class T>
struct alignas(16) Pack {
  T lanes[kPack];  // NOLINT(modernize-avoid-c-arrays): NVRTC has no std::array.
};
using Floats = Pack<float>;

// What follows from a block's `from_bits` and `to_bits`.
template <class Block>
struct Lanes {
  static float widen(float value) { return value; }
  static float widen(Bf16 value) { return Block::from_bits(static_cast<unsigned>(value.bits) << 16U); }
  static void narrow(float value, float& to) { to = value; }

  // It rounds to the nearest, and to even on a tie.
  static void narrow(float value, Bf16& to) {
    const unsigned bits = Block::to_bits(value);
    const bool is_nan = (bits & 0x7fffffffU) > 0x7f800000U;
    to.bits = static_cast<unsigned short>(is_nan ? 0x7fc0U : (bits + 0x7fffU + ((bits >> 16U) & 1U)) >> 16U);
  }

  template <class T>
  static Floats load(const T* from) {
    const Pack<T> stored = *reinterpret_cast<const Pack<T>*>(from);
    Floats values;
    for (int i = 0; i < kPack; ++i) values.lanes[i] = widen(stored.lanes[i]);
    return values;
  }

  // `value(i)` gives each lane.
  template <class T, class Value>
  static void store(T* to, Value value) {
    Pack<T> stored;
    for (int i = 0; i < kPack; ++i) narrow(value(i), stored.lanes[i]);
    *reinterpret_cast<Pack<T>*>(to) = stored;
  }

  static float total(const Floats& values) {
    float sum = 0;
    for (const float value : values.lanes) sum += value;
    return sum;
  }

  static float sigmoid(float x) { return 1 / (1 + Block::exp(-x)); }
};

// Calls `visit(column)` for the first column of each of this thread's packs.
template <class Block, class Visit>
void each_pack(const Block& block, Index width, Visit visit) {
  for (Index column = block.thread * kPack; column < width; column += block.threads * kPack) visit(column);
}

// x += residual, where there is one; y = scale x / rms(x).
template <class T>
struct RmsNorm {
  Index rows;
  Index width;
  T* x;
  const T* residual;
  const T* scale;
  T* y;
  float* inverse;
  float epsilon;

  template <class Block>
  void operator()(const Block& block) const {
    using L = Lanes<Block>;
    for (Index row = block.index; row < rows; row += block.blocks) {
      const Index start = row * width;
      Floats squares{};
      each_pack(block, width, [&](Index column) {
        if (residual != nullptr) {
          const Floats branch = L::load(x + start + column);
          const Floats stream = L::load(residual + start + column);
          L::store(x + start + column, [&](int i) { return branch.lanes[i] + stream.lanes[i]; });
        }
        const Floats in = L::load(x + start + column);
        for (int i = 0; i < kPack; ++i) squares.lanes[i] += in.lanes[i] * in.lanes[i];
      });
      const float factor = Block::rsqrt(block.sum(L::total(squares)) / static_cast<float>(width) + epsilon);
      if (block.thread == 0) inverse[row] = factor;
      each_pack(block, width, [&](Index column) {
        const Floats in = L::load(x + start + column);
        const Floats gain = L::load(scale + column);
        L::store(y + start + column, [&](int i) { return in.lanes[i] * factor * gain.lanes[i]; });
      });
    }
  }
};

// Each block adds its part of the scale's gradient to a row of `partial`, if that is there.
template <class T>
struct RmsNormBackward {
  Index rows;
  Index width;
  const T* x;
  const T* dy;
  const T* dresidual;
  const T* scale;
  const float* inverse;
  T* dx;
  float* partial;

  template <class Block>
  void operator()(const Block& block) const {
    using L = Lanes<Block>;
    for (Index row = block.index; row < rows; row += block.blocks) {
      const Index start = row * width;
      const float factor = inverse[row];
      Floats products{};
      each_pack(block, width, [&](Index column) {
        const Floats in = L::load(x + start + column);
        const Floats out = L::load(dy + start + column);
        const Floats gain = L::load(scale + column);
        for (int i = 0; i < kPack; ++i) products.lanes[i] += in.lanes[i] * out.lanes[i] * gain.lanes[i];
        if (partial == nullptr) return;
        float* sums = partial + block.index * width + column;
        const Floats before = L::load(sums);
        L::store(sums, [&](int i) { return before.lanes[i] + in.lanes[i] * out.lanes[i] * factor; });
      });
      const float along = block.sum(L::total(products)) * factor * factor / static_cast<float>(width);
      each_pack(block, width, [&](Index column) {
        const Floats in = L::load(x + start + column);
        const Floats out = L::load(dy + start + column);
        const Floats gain = L::load(scale + column);
        const Floats stream = dresidual != nullptr ? L::load(dresidual + start + column) : Floats{};
        L::store(dx + start + column, [&](int i) {
          return (out.lanes[i] * gain.lanes[i] - in.lanes[i] * along) * factor + stream.lanes[i];
        });
      });
    }
  }
};

// A row of x is the gate and then the up projection, each `width` wide. With `dy`, `out` is x's gradient.
template <class T>
struct SwiGlu {
  Index rows;
  Index width;
  const T* x;
  const T* dy;
  T* out;

  template <class Block>
  void operator()(const Block& block) const {
    using L = Lanes<Block>;
    for (Index row = block.index; row < rows; row += block.blocks) {
      each_pack(block, width, [&](Index column) {
        const Index wide = 2 * row * width + column;
        const Floats gate = L::load(x + wide);
        const Floats up = L::load(x + wide + width);
        Floats open;
        for (int i = 0; i < kPack; ++i) open.lanes[i] = L::sigmoid(gate.lanes[i]);
        if (dy == nullptr)
          return L::store(out + row * width + column,
                          [&](int i) { return gate.lanes[i] * open.lanes[i] * up.lanes[i]; });
        const Floats from = L::load(dy + row * width + column);
        L::store(out + wide, [&](int i) {
          return from.lanes[i] * up.lanes[i] * open.lanes[i] * (1 + gate.lanes[i] * (1 - open.lanes[i]));
        });
        L::store(out + wide + width, [&](int i) { return from.lanes[i] * gate.lanes[i] * open.lanes[i]; });
      });
    }
  }
};

// Rotates the two halves of each head in place. A row is a token. A direction of -1 is the backward pass.
template <class T>
struct Rope {
  Index rows;
  Index tokens;  // A sequence has this many.
  Index heads;
  Index half;
  Index sequence_stride;
  Index token_stride;
  Index head_stride;
  T* x;
  const T* cos;
  const T* sin;
  float direction;

  template <class Block>
  void operator()(const Block& block) const {
    using L = Lanes<Block>;
    for (Index row = block.index; row < rows; row += block.blocks) {
      const Index token = row % tokens;
      each_pack(block, heads * half, [&](Index column) {
        const Index pair = column % half;
        T* first =
            x + row / tokens * sequence_stride + token * token_stride + column / half * head_stride + pair;
        const Floats a = L::load(first);
        const Floats b = L::load(first + half);
        const Floats c = L::load(cos + token * half + pair);
        const Floats s = L::load(sin + token * half + pair);
        L::store(first, [&](int i) { return a.lanes[i] * c.lanes[i] - direction * b.lanes[i] * s.lanes[i]; });
        L::store(first + half,
                 [&](int i) { return b.lanes[i] * c.lanes[i] + direction * a.lanes[i] * s.lanes[i]; });
      });
    }
  }
};

// Reads each row of logits once, for the logarithm of the sum of its exponentials.
template <class T>
struct LogSums {
  Index rows;
  Index width;
  const T* logits;
  float* log_sums;

  template <class Block>
  void operator()(const Block& block) const {
    using L = Lanes<Block>;
    for (Index row = block.index; row < rows; row += block.blocks) {
      float largest = -3e38F;  // It is finite, so that a thread without a pack adds nothing.
      Floats sums{};
      each_pack(block, width, [&](Index column) {
        const Floats in = L::load(logits + row * width + column);
        float next = largest;
        for (const float value : in.lanes) next = value > next ? value : next;
        const float shrink = next > largest ? Block::exp(largest - next) : 1;
        for (int i = 0; i < kPack; ++i)
          sums.lanes[i] = sums.lanes[i] * shrink + Block::exp(in.lanes[i] - next);
        largest = next;
      });
      const float most = block.max(largest);
      const float sum = block.sum(L::total(sums) * Block::exp(largest - most));
      if (block.thread == 0) log_sums[row] = most + Block::log(sum);
    }
  }
};

// Overwrites logits with the gradient of the cross-entropy. A target outside the row is another rank's.
template <class T>
struct SoftmaxGradient {
  Index rows;
  Index width;
  T* logits;
  const float* log_sums;
  const Index* targets;
  const float* shares;

  template <class Block>
  void operator()(const Block& block) const {
    using L = Lanes<Block>;
    for (Index row = block.index; row < rows; row += block.blocks) {
      const float log_sum = log_sums[row];
      const float share = shares[row];
      const auto target = static_cast<int>(targets[row]);
      each_pack(block, width, [&](Index column) {
        const Floats in = L::load(logits + row * width + column);
        const int lane = target - static_cast<int>(column);
        L::store(logits + row * width + column, [&](int i) {
          return (Block::exp(in.lanes[i] - log_sum) - (i == lane ? 1.0F : 0.0F)) * share;
        });
      });
    }
  }
};

}  // namespace meshplan::worker::kernels

#endif
