#pragma once

#include <map>
#include <string>
#include <vector>

#include "nebuli/client.h"

namespace nes {

// The names that completion can offer, each as it is written in SQL.
struct Vocabulary {
  using Words = std::vector<std::string>;

  std::map<std::string, Words> sources;  // And tables, with their columns.
  Words tables;
  Words sinks;
  Words queries;
  Words workers;
  Words functions;
};

// Asks the coordinator. Empty if that does not answer soon.
Vocabulary FetchVocabulary(const Client& client);

}  // namespace nes
