#include "nes-operators/clustering/clustering.h"

#include <cmath>

#include "absl/container/flat_hash_map.h"

#include "nes-operators/clustering/dbscan.h"
#include "nes-operators/rows/key_encoder.h"
#include "nes-operators/rows/row_order.h"
#include "nes-operators/windows/buffered_windows.h"

namespace nes {
namespace {

struct ClusteredRows final : WindowOutput {
  ClusteredRows(const Schema& output, Period period) : schema(output), window(period) {}

  size_t parts() const override { return (order.size() + kBatchRows - 1) / kBatchRows; }
  size_t part_weight() const override { return std::min(order.size(), kBatchRows); }

  absl::Status Emit(size_t part, Arena& arena, Task::Pipeline pipeline) override {
    const size_t first = part * kBatchRows;
    const Selection picked{.rows = &order[first],
                           .size = std::min(kBatchRows, order.size() - first)};
    Rows output = Rows::Of(AllocateColumnList(schema.size(), picked.size, arena), arena);
    output.batch.columns[0] = FillColumn(schema[0], window.start, picked.size, arena);
    output.batch.columns[1] = FillColumn(schema[1], window.end, picked.size, arena);
    const ColumnData numbers = output.batch.columns[2] =
        AllocateColumn(schema[2], picked.size, arena);
    for (size_t index = 0; index < picked.size; ++index) {
      numbers.As<int64_t>()[index] = clusters[picked.rows[index]];
      if (numbers.As<int64_t>()[index] == 0) numbers.SetNull(index);
    }
    output.load = [&](Rows& loading, size_t column) {
      const ColumnData& values = rows->batch().columns[column - plan::Dbscan::kOwnColumns];
      loading.batch.columns[column] = Gather(schema[column], values, picked, arena);
    };
    return pipeline(output);
  }

  const Schema& schema;
  const Period window;
  std::shared_ptr<const RowBuffer> rows;
  std::vector<uint32_t> order;
  std::vector<uint32_t> clusters;  // By row.
};

class ClusteringLogic final : public WindowLogic {
 public:
  ClusteringLogic(const plan::Dbscan& dbscan, const Schema& input)
      : dbscan_(dbscan),
        sides_{{.schema = input, .time_column = dbscan.order.time_column}},
        output_(dbscan.Output(input)),
        order_(input,
               {{.column = dbscan.order.time_column}, {.column = dbscan.order.position_column}}) {}

  const std::vector<Side>& sides() const override { return sides_; }

  // Rows are put in order first, so that the clusters' numbers do not depend on how they came.
  std::unique_ptr<WindowOutput> Close(Period period, std::vector<RowPieces> sides,
                                      Arena& arena) const override {
    auto output = std::make_unique<ClusteredRows>(output_, period);
    output->rows = Concatenate(std::exchange(sides[0], {}), sides_[0].schema);
    const Batch& rows = output->rows->batch();
    Selection sorted = SelectAll(rows.size, arena);
    order_.Sort(rows, sorted);
    output->order.assign(sorted.begin(), sorted.end());
    output->clusters.resize(rows.size);
    for (const auto& [key, group] : GroupByKey(rows, sorted)) {
      const std::vector<uint32_t> found =
          FindClusters(group.points, dbscan_.metres, dbscan_.least_points);
      for (size_t index = 0; index < found.size(); ++index)
        output->clusters[group.rows[index]] = found[index];
    }
    return output;
  }

 private:
  struct Group {
    std::vector<uint32_t> rows;
    std::vector<GeoPoint> points;
  };

  absl::flat_hash_map<std::string, Group> GroupByKey(const Batch& rows, Selection sorted) const {
    const ColumnData& latitudes = rows.columns[dbscan_.latitude_column];
    const ColumnData& longitudes = rows.columns[dbscan_.longitude_column];
    KeyEncoder keys(sides_[0].schema, dbscan_.order.key_columns);
    absl::flat_hash_map<std::string, Group> groups;
    for (const uint32_t row : sorted) {
      const GeoPoint point{latitudes.As<double>()[row], longitudes.As<double>()[row]};
      const bool is_on_earth = std::abs(point.latitude) <= 90 && std::abs(point.longitude) <= 360;
      if (!is_on_earth || latitudes.IsNull(row) || longitudes.IsNull(row)) continue;
      Group& group = groups[keys.Encode(rows, row)];
      group.rows.push_back(row);
      group.points.push_back(point);
    }
    return groups;
  }

  const plan::Dbscan dbscan_;
  const std::vector<Side> sides_;
  const Schema output_;
  const RowOrder order_;
};

}  // namespace

std::unique_ptr<Operator> MakeClustering(const plan::Dbscan& dbscan, const Schema& input,
                                         const OperatorContext& context) {
  return MakeBufferedWindows(dbscan.window, dbscan.promises,
                             std::make_unique<ClusteringLogic>(dbscan, input), context);
}

}  // namespace nes
