#pragma once

#include <cstdint>
#include <deque>
#include <list>
#include <memory>
#include <random>
#include <string>

#include "nes-runtime/quality/shedder.h"
#include "nes-runtime/quality/valve.h"

namespace nes::test {

// One thread and one link on a made-up clock, with a real shedder and real valves. Each query gets
// a block every millisecond, whose rows have values that are spread evenly from 0 to 1.
class SimulatedWorker {
 public:
  struct Query {
    double rate = 0;          // Rows a second.
    double reading_cost = 0;  // Seconds for each row that is read,
    double other_cost = 0;    // and for each that is kept.
    double bytes = 0;         // That a kept row sends.

    // Since the start.
    uint64_t rows_in = 0;
    uint64_t processed = 0;
    uint64_t shed = 0;
    double weights = 0;

    // Of the last call of Run.
    double offered = 0;
    double kept = 0;
    double value_kept = 0;
    double worst_delay = 0;

    double share() const { return kept / offered; }

    std::unique_ptr<Valve> valve;
    std::deque<std::pair<double, size_t>> blocks;  // Their arrivals and their rows.
  };

  // It starts with the fields of `traffic` that describe the load.
  Query& Add(Options::Values quality, Query traffic);

  void Run(double seconds);

  double link_bytes_per_second = 1e12;

 private:
  Instant now() const { return SecondsAfter(Instant(), 1000 + seconds_); }

  void Arrive();
  void Process(Query& query);

  double seconds_ = 0;
  double arrived_until_ = 0;
  double idle_seconds_ = 0;
  double link_free_at_ = 0;
  std::mt19937 random_{1};
  Shedder shedder_{1, [this] {
                     return idle_seconds_;
                   }};
  std::list<Query> queries_;
};

}  // namespace nes::test
