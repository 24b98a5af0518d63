#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

namespace nes {

// How many rows there are of each grade of utility, and so which to drop.
class ValueProfile {
 public:
  using Grade = uint8_t;

  // Rows above the grade are kept, those below it are dropped, and those of it kept by chance.
  struct Cutoff {
    Grade grade = 0;
    double chance = 1;
  };

  static Grade GradeOf(double utility);

  void Add(Grade grade) { ++rows_[grade]; }
  void Add(const ValueProfile& other);
  void Scale(double factor);

  bool empty() const;

  // That keeps the most useful `share` of the rows.
  Cutoff CutoffFor(double share) const;

  // The part of all utility that lies in the rows that it keeps. 1 if none has any.
  double UtilityKeptBy(Cutoff cutoff) const;

 private:
  static constexpr size_t kGrades = 101;

  std::array<double, kGrades> rows_{};
};

}  // namespace nes
