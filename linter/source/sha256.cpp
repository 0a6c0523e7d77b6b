// FIPS 180-4. A crypto library would triple the static binary for this one function.
#include "source/sha256.hpp"

#include "source/format.hpp"

#include <array>
#include <bit>
#include <cstdint>

namespace gpulint {
namespace {

__extension__ using Wide = unsigned __int128;

/// The first 32 fraction bits of the square or cube roots of the first primes, as the standard defines its constants.
template <size_t Count>
constexpr std::array<uint32_t, Count> prime_roots(unsigned degree) {
  std::array<uint32_t, Count> roots{};
  unsigned candidate = 2;
  for (size_t found = 0; found < Count; ++candidate) {
    unsigned divisor = 2;
    while (candidate % divisor != 0) ++divisor;
    if (divisor < candidate) continue;
    Wide root = 0;
    for (Wide bit = Wide{1} << 36U; bit != 0; bit >>= 1U) {
      const Wide trial = root | bit;
      if (trial * trial * (degree == 3 ? trial : 1) <= Wide{candidate} << (32 * degree)) root = trial;
    }
    roots[found++] = static_cast<uint32_t>(root);
  }
  return roots;
}

void compress(std::array<uint32_t, 8>& state, std::string_view block) {
  static constexpr auto rounds = prime_roots<64>(3);
  std::array<uint32_t, 64> words{};
  for (size_t i = 0; i < 64; ++i) words[i / 4] = words[i / 4] << 8U | static_cast<uint8_t>(block[i]);
  for (size_t i = 16; i < 64; ++i) {
    const uint32_t x = words[i - 15];
    const uint32_t y = words[i - 2];
    words[i] = words[i - 16] + words[i - 7] + (std::rotr(x, 7) ^ std::rotr(x, 18) ^ (x >> 3U)) +
               (std::rotr(y, 17) ^ std::rotr(y, 19) ^ (y >> 10U));
  }
  std::array<uint32_t, 8> now = state;
  for (size_t i = 0; i < 64; ++i) {
    const auto [a, b, c, d, e, f, g, h] = now;
    const uint32_t first =
        h + (std::rotr(e, 6) ^ std::rotr(e, 11) ^ std::rotr(e, 25)) + ((e & f) ^ (~e & g)) + rounds[i] + words[i];
    const uint32_t second = (std::rotr(a, 2) ^ std::rotr(a, 13) ^ std::rotr(a, 22)) + ((a & b) ^ (a & c) ^ (b & c));
    now = {first + second, a, b, c, d + first, e, f, g};
  }
  for (size_t i = 0; i < state.size(); ++i) state[i] += now[i];
}

}  // namespace

std::string sha256(std::string_view bytes) {
  static constexpr auto initial = prime_roots<8>(2);
  std::array<uint32_t, 8> state = initial;
  const uint64_t bits = uint64_t{bytes.size()} * 8;
  for (; bytes.size() >= 64; bytes.remove_prefix(64)) compress(state, bytes);
  std::string tail = std::string(bytes) + '\x80';
  tail.resize(tail.size() <= 56 ? 56 : 120);
  for (unsigned shift = 64; shift > 0; shift -= 8) tail += static_cast<char>(bits >> (shift - 8));
  for (size_t at = 0; at < tail.size(); at += 64) compress(state, std::string_view(tail).substr(at));
  std::string hex;
  for (const uint32_t word : state) hex += format("{:08x}", word);
  return hex;
}

}  // namespace gpulint
