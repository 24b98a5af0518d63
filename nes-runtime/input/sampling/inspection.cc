#include "nes-runtime/input/sampling/inspection.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <memory>
#include <optional>
#include <utility>
#include <vector>

#include "nes-common/status.h"
#include "nes-common/suggestion.h"
#include "nes-runtime/input/messages/message_format.h"
#include "nes-runtime/input/sampling/live_sampler.h"
#include "nes-runtime/input/sampling/sampled_source.h"
#include "nes-runtime/input/sampling/schema_merger.h"
#include "nes-runtime/input/time/replay.h"
#include "nes-runtime/sharing/shared_sources.h"

namespace nes {
namespace {

// Further files of a glob have no say in the schema.
constexpr size_t kMostBytesToInfer = 16 * kSampleSize;

// Those that are not just the defaults of its format.
Options::Values ChosenOptions(const Connector& connector) {
  Options::Values options = connector.options.values();
  for (const OptionDeclaration& option :
       ChooseFormat(Direction::kSource, connector.format(), "").value()->options) {
    if (option.default_value && options[option.name] == *option.default_value)
      options.erase(option.name);
  }
  return options;
}

absl::StatusOr<Connector> WithFormat(const Connector& connector, const std::string& format) {
  Options::Values options = ChosenOptions(connector);
  options["format"] = format;
  return Connector::Make(Direction::kSource, connector.type, std::move(options));
}

// What a format is to see of a source's start. It lives in `arena`.
Sample SampleOf(InputStart start, const Connector& connector, const InputFormatFactory& format,
                Arena& arena) {
  if (connector.declaration().framing == Framing::kMessages)
    return {arena.Copy(ListPayloads(start.bytes)), start.is_whole};
  return DecodeSample(start, format, connector.options, arena).sample;
}

// The format that `start` surely has, if that can be told and takes the connector's options.
std::optional<Connector> RecognizeFormat(const Connector& connector, InputStart start) {
  for (const InputFormatFactory* format : Registry<InputFormatFactory>::All()) {
    if (format->recognizes == nullptr) continue;
    Arena arena;
    const absl::StatusOr<Connector> changed = WithFormat(connector, format->name);
    if (!changed.ok()) continue;
    if (format->recognizes(SampleOf(start, *changed, *format, arena).bytes.view())) return *changed;
  }
  return std::nullopt;
}

absl::StatusOr<Inference> Infer(const Connector& connector, const SampledSource& source) {
  Arena arena;
  const Options& options = connector.options;
  const InputFormatFactory& format = FormatOf(options);
  absl::StatusOr<Inference> inference =
      format.infer(SampleOf(source.start(), connector, format, arena), options);
  NES_RETURN_IF_ERROR(WithContext(inference.status(), source.name()));
  return inference;
}

// An error needs no further bytes either.
bool HasValues(const absl::StatusOr<Inference>& inference) {
  const auto is_known = [](const Column& column) {
    return column.type != Type::kNull;
  };
  return !inference.ok() || std::ranges::any_of(inference->schema, is_known);
}

class SourceInspection {
 public:
  SourceInspection(const InspectionRequest& request, const ConnectorContext& context,
                   const std::stop_token& stop)
      : request_(request), context_(context), stop_(stop) {}

  absl::StatusOr<Inspection> Run() && {
    NES_RETURN_IF_ERROR(ListParts());
    if (request_.schema) {
      result_.schema = *request_.schema;
    } else if (const auto describe =
                   Registry<SourceConnector>::Find(request_.connector.type)->describe) {
      NES_ASSIGN_OR_RETURN(result_.schema, describe(request_.connector.options, context_));
      AddAttributeColumns();
    } else if (!AdoptSchemaOfRunningQuery()) {
      NES_RETURN_IF_ERROR(InferSchema());
      AddAttributeColumns();
    }

    if (parts_.size() > 1 && FollowsEventTime(request_.connector.options))
      NES_RETURN_IF_ERROR(AlignReplays());
    for (const Part& part : parts_) {
      result_.parts.push_back({.connector = part.connector, .is_shared = part.is_shared});
      if (!request_.wants_guesses) continue;
      NES_ASSIGN_OR_RETURN(result_.parts.back().guesses, Guess(part));
    }
    return std::move(result_);
  }

 private:
  struct Part {
    Connector connector;
    bool is_live = true;
    bool is_shared = true;
  };

  absl::Status ListParts() {
    const Connector& connector = request_.connector;
    NES_ASSIGN_OR_RETURN(const auto* type,
                         Registry<SourceConnector>::Get(connector.type, "source"));
    std::vector<SourcePart> listed = {{.is_live = true, .is_shared = true}};
    if (type->list != nullptr) {
      NES_ASSIGN_OR_RETURN(listed, type->list(connector.options, context_));
    }
    for (const SourcePart& part : listed) {
      NES_ASSIGN_OR_RETURN(Connector own, connector.With(Direction::kSource, part.options));
      parts_.push_back({std::move(own), part.is_live, part.is_shared});
    }
    return absl::OkStatus();
  }

  // A column of the same name in the data gives way.
  void AddAttributeColumns() {
    for (const std::string& name : request_.connector.AttributeNames()) {
      const absl::StatusOr<size_t> namesake = FindNamedColumn(name, result_.schema);
      if (namesake.ok())
        result_.schema.erase(result_.schema.begin() + static_cast<ptrdiff_t>(*namesake));
      result_.schema.push_back({.name = {name}, .type = Type::kText, .nullable = true});
    }
  }

  absl::Status AddToParts(const Options::Values& options) {
    for (Part& part : parts_) {
      NES_ASSIGN_OR_RETURN(part.connector, part.connector.With(Direction::kSource, options));
    }
    return absl::OkStatus();
  }

  // A look at the source would take its bytes away from that query, or need another connection.
  bool AdoptSchemaOfRunningQuery() {
    Connector& own = parts_.front().connector;
    const std::optional<plan::Source> running = context_.shared->FindInferred(own);
    if (!running) return false;
    if (!request_.may_choose_format && own.format() != running->connector.format()) return false;
    Options::Values options = ChosenOptions(own);
    options.erase("format");
    options.merge(running->connector.Identity(/*and_format=*/true));
    options.erase("");
    absl::StatusOr<Connector> adopted =
        Connector::Make(Direction::kSource, own.type, std::move(options));
    if (!adopted.ok()) return false;
    own = *std::move(adopted);
    result_.schema = running->schema;
    return true;
  }

  absl::Status InferSchema() {
    LiveSampler live(context_);
    for (const Part& part : parts_) {
      if (part.is_live) NES_RETURN_IF_ERROR(live.Open(part.connector));
    }
    NES_RETURN_IF_ERROR(
        live.Gather(stop_, [&](const Connector& connector, const SampledSource& source) {
          return HasValues(Infer(WithRecognizedFormat(connector, source), source));
        }));
    SchemaMerger merger;
    size_t live_parts = 0;
    for (Part& part : parts_) {
      if (part.is_live) {
        NES_RETURN_IF_ERROR(InferPart(live.source(live_parts++), part, merger));
      } else if (bytes_inferred_ < kMostBytesToInfer || request_.may_choose_format) {
        NES_ASSIGN_OR_RETURN(const auto source, SampleFiniteSource(part.connector, context_));
        NES_RETURN_IF_ERROR(InferPart(*source, part, merger));
      }
    }
    result_.schema = merger.Finish();
    if (!result_.schema.empty()) return absl::OkStatus();
    return InvalidInput(
        "There is no header and no row to infer columns from. Declare them with SCHEMA(...) or "
        "CREATE LOGICAL SOURCE.");
  }

  Connector WithRecognizedFormat(const Connector& connector, const SampledSource& source) const {
    if (!request_.may_choose_format) return connector;
    return RecognizeFormat(connector, source.start()).value_or(connector);
  }

  absl::Status InferPart(const SampledSource& source, Part& part, SchemaMerger& merger) {
    part.connector = WithRecognizedFormat(part.connector, source);
    if (bytes_inferred_ >= kMostBytesToInfer) return absl::OkStatus();
    bytes_inferred_ += source.start().bytes.size();
    NES_ASSIGN_OR_RETURN(const Inference inference, Infer(part.connector, source));
    NES_ASSIGN_OR_RETURN(part.connector,
                         part.connector.With(Direction::kSource, inference.options));
    return merger.Add(inference.schema);
  }

  Expectation ExpectationOf(const Part& part) const {
    return {.options = part.connector.options,
            .schema = result_.schema,
            .is_inferred = !request_.schema};
  }

  // The files of a glob share one time line, which begins with the earliest of them.
  absl::Status AlignReplays() {
    std::optional<absl::Time> earliest;
    for (const Part& part : parts_) {
      if (part.is_live) continue;
      NES_ASSIGN_OR_RETURN(const auto source, SampleFiniteSource(part.connector, context_));
      const auto first = FirstTimeIn(source->start(), ExpectationOf(part));
      NES_RETURN_IF_ERROR(WithContext(first.status(), source->name()));
      if (*first) earliest = std::min(**first, earliest.value_or(**first));
    }
    return earliest ? AddToParts(ReplayFrom(*earliest)) : absl::OkStatus();
  }

  absl::StatusOr<std::vector<std::string>> Guess(const Part& part) const {
    if (part.is_live || part.connector.declaration().hides_format)
      return std::vector<std::string>();
    NES_ASSIGN_OR_RETURN(const auto source, SampleFiniteSource(part.connector, context_));
    const absl::StatusOr<Interpretation> interpretation =
        Interpret(source->start(), ExpectationOf(part));
    NES_RETURN_IF_ERROR(WithContext(interpretation.status(), source->name()));
    return interpretation->detection.guesses;
  }

  const InspectionRequest& request_;
  const ConnectorContext& context_;
  const std::stop_token& stop_;

  std::vector<Part> parts_;
  size_t bytes_inferred_ = 0;
  Inspection result_;
};

absl::StatusOr<Inspection> FetchContent(const InspectionRequest& request, const FileRoot& files) {
  if (!request.connector.options.Has("file_path"))
    return InvalidInput("Only a file has a content.");
  const std::string& path = request.connector.options.GetText("file_path");
  NES_ASSIGN_OR_RETURN(const FileDescriptor file, files.Open(path, O_RDONLY));
  struct stat facts{};
  if (fstat(file.number(), &facts) != 0 || !S_ISREG(facts.st_mode))
    return InvalidInput("%s is no plain file. Check the path.", Excerpt(path));
  if (std::cmp_greater(facts.st_size, request.most_content)) {
    return InvalidInput("%s has more than %d MiB. Use a smaller one.", Excerpt(path),
                        request.most_content >> 20);
  }
  Inspection inspection{.parts = {{.connector = request.connector}},
                        .content = std::string(facts.st_size, '\0')};
  if (read(file.number(), inspection.content.data(), facts.st_size) == facts.st_size)
    return inspection;
  return InvalidInput("%s cannot be read to its end. Try again once it is written.", Excerpt(path));
}

}  // namespace

absl::StatusOr<Inspection> InspectSource(const InspectionRequest& request,
                                         const ConnectorContext& context,
                                         const std::stop_token& stop) {
  if (request.most_content > 0) return FetchContent(request, context.files);
  return SourceInspection(request, context, stop).Run();
}

}  // namespace nes
