// WORDLIST and RANDOMSTR.
#include <fcntl.h>

#include <utility>

#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"

#include "nes-common/conversion/utf8.h"
#include "nes-common/file/locked_file.h"
#include "nes-common/status.h"
#include "nes-connectors/generator/value_generator.h"

namespace nes {
namespace {

constexpr size_t kLargestWordList = size_t{64} << 20;
constexpr size_t kLongestString = size_t{1} << 20;

size_t DrawBetween(size_t least, size_t most, Random& random) {
  return std::uniform_int_distribution<size_t>(least, most)(random);
}

absl::StatusOr<std::string> ReadWordList(const FileRoot& files, const std::string& path) {
  NES_ASSIGN_OR_RETURN(const LockedFile file, LockedFile::Open(files, path, O_RDONLY));
  if (!file.size || *file.size > kLargestWordList) {
    return InvalidInput("The word list '%s' must be a regular file of at most %d MiB.", path,
                        kLargestWordList >> 20);
  }
  std::string text(*file.size, '\0');
  NES_RETURN_IF_ERROR(WithContext(file.Read(0, text.size(), text.data()), path));
  return text;
}

class WordList final : public ValueGenerator {
 public:
  explicit WordList(std::string path) : path_(std::move(path)) {}

  absl::Status Open(const FileRoot& files) override {
    NES_ASSIGN_OR_RETURN(const std::string text, ReadWordList(files, path_));
    const absl::string_view lines = absl::StripPrefix(text, kByteOrderMark);
    for (const absl::string_view word :
         absl::StrSplit(lines, absl::ByAnyChar("\r\n"), absl::SkipEmpty())) {
      fields_.push_back(absl::StrCat("\"", absl::StrReplaceAll(word, {{"\"", "\"\""}}), "\""));
    }
    if (!fields_.empty()) return absl::OkStatus();
    return InvalidInput("The word list '%s' is empty. Put a word on each line.", path_);
  }

  void Append(Random& random, std::string& row) override {
    row += fields_[DrawBetween(0, fields_.size() - 1, random)];
  }

  // Its words may well be numbers.
  std::vector<std::string> Samples() const override { return {}; }

 private:
  std::string path_;
  std::vector<std::string> fields_;
};

class RandomString final : public ValueGenerator {
 public:
  RandomString(size_t shortest, size_t longest) : shortest_(shortest), longest_(longest) {}

  void Append(Random& random, std::string& row) override {
    const size_t length = DrawBetween(shortest_, longest_, random);
    if (length == 0) row += "\"\"";
    for (size_t index = 0; index < length; ++index) row += kLetters[random() % kLetters.size()];
  }

  std::vector<std::string> Samples() const override {
    return {std::string(shortest_, 'A'), std::string(longest_, 'A')};
  }

 private:
  static constexpr absl::string_view kLetters =
      "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";

  size_t shortest_;
  size_t longest_;
};

}  // namespace

MadeGenerator MakeWordList(const EntryWords& words) {
  return std::make_unique<WordList>(std::string(words[0]));
}

MadeGenerator MakeRandomString(const EntryWords& words) {
  size_t shortest = 0;
  size_t longest = 0;
  if (!absl::SimpleAtoi(words[0], &shortest) || !absl::SimpleAtoi(words[1], &longest) ||
      shortest > longest || longest > kLongestString) {
    return InvalidInput("Give two lengths from 0 to %d, the shorter first.", kLongestString);
  }
  return std::make_unique<RandomString>(shortest, longest);
}

}  // namespace nes
