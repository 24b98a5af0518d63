#include "nes-connectors/json/splitting/key_predictor.h"

#include <optional>

#include "nes-connectors/json/splitting/member_table.h"

namespace nes {

uint32_t KeyPredictor::Learn(KeyPaths::Path parent, const char* key) {
  size_t size = 0;
  while (key[size] != '"') size += key[size] == '\\' ? 2 : 1;
  const absl::string_view spelling(key, size + 1);
  const auto [place, is_new] = places_.try_emplace({parent, spelling}, known_.size());
  if (is_new) {
    const Arena::Scope scope(arena_);
    const std::optional<Text> name = DecodeJsonString({.data = key, .size = size}, arena_);
    known_.push_back(
        {.spelling = spelling,
         .parent = parent,
         .match = name ? paths_.Find(parent, name->view(), scratch_) : KeyPaths::Match()});
    const bool is_stray =
        name && known_.back().match.path == KeyPaths::kUnwanted && !paths_.IsColumn(parent);
    if (is_stray && stray_key_.empty()) stray_key_ = paths_.Spell(parent, name->view());
  }
  known_[previous_].next = place->second;
  return place->second;
}

}  // namespace nes
