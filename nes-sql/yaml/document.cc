#include "nes-sql/yaml/document.h"

#include <algorithm>
#include <map>
#include <sstream>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "yaml-cpp/eventhandler.h"
#include "yaml-cpp/exceptions.h"
#include "yaml-cpp/parser.h"

#include "nes-common/conversion/utf8.h"

namespace nes::sql::yaml {
namespace {

// yaml-cpp may hold a token of some hundred bytes for each byte of the file.
constexpr size_t kLongestFile = size_t{1} << 20;
constexpr size_t kDeepestNesting = 32;
constexpr size_t kMostCopiedBytes = size_t{32} << 20;

constexpr absl::string_view kNoBreakSpace = "\xC2\xA0";

// yaml-cpp can only be stopped by an exception.
struct Refusal {
  absl::Status status;
};

class TreeBuilder final : public YAML::EventHandler {
 public:
  // The parser's marks count from byte `offset` of `file`.
  TreeBuilder(absl::string_view file, size_t offset) : file_(file), offset_(offset) {}

  TreeNode TakeRoot() { return std::move(root_); }

  Location Locate(const YAML::Mark& mark, size_t length = 1) const {
    const size_t begin = std::min(offset_ + std::max(mark.pos, 0), file_.size());
    return {begin, std::min(begin + length, file_.size())};
  }

  void OnDocumentStart(const YAML::Mark& /*mark*/) override { anchored_.clear(); }
  void OnDocumentEnd() override {}

  void OnNull(const YAML::Mark& mark, YAML::anchor_t anchor) override {
    // The mark of a missing value is that of whatever follows, so its key is the better place.
    const bool has_key = !open_.empty() && open_.back().node.kind == TreeNode::Kind::kMap &&
                         open_.back().node.children.size() % 2 == 1;
    Add({.location = has_key ? open_.back().node.children.back().location : Locate(mark)}, anchor);
  }

  void OnAlias(const YAML::Mark& mark, YAML::anchor_t anchor) override {
    const auto found = anchored_.find(anchor);
    if (found == anchored_.end()) {
      throw Refusal{ErrorAt(Locate(mark), "This alias is inside what it names. Remove it.")};
    }
    Add(Copy(found->second, open_.size(), Locate(mark)), YAML::NullAnchor);
  }

  void OnScalar(const YAML::Mark& mark, const std::string& tag, YAML::anchor_t anchor,
                const std::string& value) override {
    const size_t quotes = tag == "!" ? 2 : 0;  // Only a plain scalar has the tag "?".
    Add({.kind = TreeNode::Kind::kScalar,
         .text = value,
         .location = Locate(mark, value.size() + quotes)},
        anchor);
  }

  void OnSequenceStart(const YAML::Mark& mark, const std::string& /*tag*/, YAML::anchor_t anchor,
                       YAML::EmitterStyle::value /*style*/) override {
    Open(TreeNode::Kind::kList, mark, anchor);
  }

  void OnMapStart(const YAML::Mark& mark, const std::string& /*tag*/, YAML::anchor_t anchor,
                  YAML::EmitterStyle::value /*style*/) override {
    Open(TreeNode::Kind::kMap, mark, anchor);
  }

  void OnSequenceEnd() override { Close(); }
  void OnMapEnd() override { Close(); }

 private:
  struct Collection {
    TreeNode node;
    YAML::anchor_t anchor;
  };

  static void CheckDepth(size_t depth, Location location) {
    if (depth <= kDeepestNesting) return;
    throw Refusal{ErrorAt(location, "Lists and maps may be nested %d deep. Flatten this one.",
                          kDeepestNesting)};
  }

  void Open(TreeNode::Kind kind, const YAML::Mark& mark, YAML::anchor_t anchor) {
    CheckDepth(open_.size() + 1, Locate(mark));
    open_.push_back({.node = {.kind = kind, .location = Locate(mark)}, .anchor = anchor});
  }

  void Close() {
    Collection closed = std::move(open_.back());
    open_.pop_back();
    Add(std::move(closed.node), closed.anchor);
  }

  void Add(TreeNode node, YAML::anchor_t anchor) {
    if (anchor != YAML::NullAnchor) anchored_[anchor] = Copy(node, 0, node.location);
    if (!open_.empty()) {
      open_.back().node.children.push_back(std::move(node));
    } else if (root_.kind == TreeNode::Kind::kNull) {
      root_ = std::move(node);
    } else if (node.kind != TreeNode::Kind::kNull) {
      throw Refusal{ErrorAt(node.location,
                            "A second document begins here. Check the indentation, or give it a "
                            "file of its own.")};
    }
  }

  // A few lines of aliases that name each other would otherwise fill any memory.
  TreeNode Copy(const TreeNode& node, size_t depth, Location cause) {
    CheckDepth(depth, cause);
    copied_bytes_ += sizeof(TreeNode) + node.text.size();
    if (copied_bytes_ > kMostCopiedBytes) {
      throw Refusal{ErrorAt(cause, "The file's aliases stand for more than %d MiB. Use fewer.",
                            kMostCopiedBytes >> 20)};
    }
    TreeNode copy{.kind = node.kind, .text = node.text, .location = node.location};
    copy.children.reserve(node.children.size());
    for (const TreeNode& child : node.children)
      copy.children.push_back(Copy(child, depth + 1, cause));
    return copy;
  }

  absl::string_view file_;
  size_t offset_;
  std::vector<Collection> open_;
  std::map<YAML::anchor_t, TreeNode> anchored_;
  size_t copied_bytes_ = 0;
  TreeNode root_;
};

// yaml-cpp would convert other encodings, which moves every mark, and takes some control characters
// for the end of the file.
absl::Status CheckText(absl::string_view file) {
  if (file.size() > kLongestFile) {
    return InvalidInput("A YAML file may have %d MiB. Split this one up.", kLongestFile >> 20);
  }
  if (absl::StartsWith(file, "\xFF\xFE") || absl::StartsWith(file, "\xFE\xFF")) {
    return InvalidInput("The file is in UTF-16. Save it as UTF-8.");
  }
  for (size_t index = 0; index < file.size(); ++index) {
    const Location here = {index, index + 1};
    if (file[index] == '\r' && index + 1 < file.size() && file[index + 1] != '\n') {
      return ErrorAt(here, "This line ends in a lone CR. Save the file with LF or CRLF.");
    }
    if (absl::ascii_iscntrl(file[index]) && !absl::ascii_isspace(file[index])) {
      return ErrorAt(here, "YAML allows no control character. Save the file as UTF-8 text.");
    }
  }
  return absl::OkStatus();
}

absl::Status Explain(const YAML::Exception& error, Location location, absl::string_view file) {
  if (const size_t space = file.find(kNoBreakSpace); space < location.begin) {
    return ErrorAt({space, space + kNoBreakSpace.size()},
                   "The file is not valid YAML. This no-break space should be a plain blank.");
  }
  if (absl::StartsWith(file.substr(location.begin), "```")) {
    return ErrorAt(location, "This is Markdown, not YAML. Remove the lines with ```.");
  }
  if (error.msg == YAML::ErrorMsg::EOF_IN_SCALAR) {
    return ErrorAt(location, "The file ends inside quotes. Close the one that is still open.");
  }
  const absl::string_view line = file.substr(file.substr(0, location.begin).rfind('\n') + 1);
  const bool has_tab = absl::StrContains(line.substr(0, line.find_first_not_of(" \t")), '\t');
  return ErrorAt(location, "This is not valid YAML: %s. %s", Printable(error.msg),
                 has_tab ? "Indent with blanks, not tabs."
                         : "Check the indentation, brackets and quotes up to here. Text that "
                           "contains `: ` needs quotes.");
}

}  // namespace

absl::StatusOr<TreeNode> ReadDocument(absl::string_view file) {
  NES_RETURN_IF_ERROR(CheckText(file));
  const size_t offset = absl::StartsWith(file, kByteOrderMark) ? kByteOrderMark.size() : 0;
  // After a final line feed, yaml-cpp overlooks a quote that is never closed.
  std::istringstream input{std::string(absl::StripTrailingAsciiWhitespace(file.substr(offset)))};
  TreeBuilder builder(file, offset);
  try {
    YAML::Parser parser(input);
    // Empty documents may surround the real one. After a stray comma, yaml-cpp finds them forever.
    constexpr int kMostDocuments = 8;
    for (int count = 0; parser.HandleNextDocument(builder); ++count) {
      if (count == kMostDocuments) {
        return InvalidInput("This is not valid YAML. Look for a stray `,` or `---`.");
      }
    }
  } catch (const Refusal& refusal) {
    return refusal.status;
  } catch (const YAML::Exception& error) {
    return Explain(error, builder.Locate(error.mark), file);
  }
  return builder.TakeRoot();
}

}  // namespace nes::sql::yaml
