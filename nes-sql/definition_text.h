// The parts of a definition, written as CREATE would take them.
#pragma once

#include <string>

#include "nes-sql/catalog.h"

namespace nes::sql {

// In double quotes if it needs them.
std::string ToSql(const Name& name);

// "id UINT32 NOT NULL, bar FLOAT64"
std::string ToSql(const Schema& schema);

// "file_path = 'a.csv', format = 'CSV'", without the host and what has its default.
std::string OptionsToSql(const PhysicalSource& source, const Schema& schema);
std::string OptionsToSql(const NamedSink& sink);
std::string OptionsToSql(const Table& table);

std::string OptionsToSql(const Engine& engine);

}  // namespace nes::sql
