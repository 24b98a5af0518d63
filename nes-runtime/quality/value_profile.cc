#include "nes-runtime/quality/value_profile.h"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace nes {

ValueProfile::Grade ValueProfile::GradeOf(double utility) {
  return static_cast<Grade>(std::lrint(utility * (kGrades - 1)));
}

void ValueProfile::Add(const ValueProfile& other) {
  for (size_t grade = 0; grade < kGrades; ++grade) rows_[grade] += other.rows_[grade];
}

void ValueProfile::Scale(double factor) {
  for (double& rows : rows_) rows *= factor;
}

bool ValueProfile::empty() const { return std::ranges::max(rows_) == 0; }

ValueProfile::Cutoff ValueProfile::CutoffFor(double share) const {
  double room = share * std::reduce(rows_.begin(), rows_.end());
  for (size_t grade = kGrades; grade-- > 0;) {
    if (rows_[grade] > room) return {static_cast<Grade>(grade), room / rows_[grade]};
    room -= rows_[grade];
  }
  return {};
}

double ValueProfile::UtilityKeptBy(Cutoff cutoff) const {
  double all = 0;
  double kept = 0;
  for (size_t grade = 0; grade < kGrades; ++grade) {
    const double utility = rows_[grade] * static_cast<double>(grade);
    all += utility;
    if (grade >= cutoff.grade) kept += grade == cutoff.grade ? cutoff.chance * utility : utility;
  }
  return all > 0 ? kept / all : 1;
}

}  // namespace nes
