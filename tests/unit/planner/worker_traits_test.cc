#include "nes-common/worker_traits.h"

#include "gtest/gtest.h"

namespace nes {
namespace {

TEST(WorkerTraits, BandwidthIsInBytesOrBitsAndNeverAGuess) {
  for (const char* text :
       {"1000000", "1 MB", "1MB/s", "1000 kB", "8 Mbit", "8 Mb", "8Mbps", "8000 kbit/s"}) {
    EXPECT_EQ(ParseBandwidth(text), 1e6) << text;
  }
  for (const char* text : {"", "MB", "0", "-1 MB", "1 mb", "inf", "nan", "fast", "1 MiB"}) {
    EXPECT_EQ(ParseBandwidth(text), std::nullopt) << text;
  }
}

TEST(WorkerTraits, ThoseOfOneLinkWinOverThoseOfAll) {
  const WorkerTraits traits = {{"bandwidth", "1 MB"}, {TraitOfLink("bandwidth", "far"), "1 KB"}};
  EXPECT_EQ(TraitsTowards(traits, "far").GetText("bandwidth"), "1 KB");
  EXPECT_EQ(TraitsTowards(traits, "near").GetText("bandwidth"), "1 MB");
}

}  // namespace
}  // namespace nes
