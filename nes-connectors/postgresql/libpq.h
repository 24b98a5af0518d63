#pragma once

#include <libpq-fe.h>

#include "nes-common/program/shared_library.h"

namespace nes {

struct Libpq : SharedLibrary {
  Libpq() : SharedLibrary("libpq.so.5", "libpq5") {}

  static const Libpq& Get() {
    static const auto& library = *new Libpq();
    return library;
  }

  // NOLINTBEGIN(readability-identifier-naming): the names are the library's.
  NES_IMPORT(PQclear);
  NES_IMPORT(PQcmdTuples);
  NES_IMPORT(PQconnectPoll);
  NES_IMPORT(PQconnectStartParams);
  NES_IMPORT(PQconninfoFree);
  NES_IMPORT(PQconninfoParse);
  NES_IMPORT(PQconsumeInput);
  NES_IMPORT(PQdb);
  NES_IMPORT(PQerrorMessage);
  NES_IMPORT(PQfinish);
  NES_IMPORT(PQflush);
  NES_IMPORT(PQfreemem);
  NES_IMPORT(PQgetCopyData);
  NES_IMPORT(PQgetResult);
  NES_IMPORT(PQgetisnull);
  NES_IMPORT(PQgetvalue);
  NES_IMPORT(PQhost);
  NES_IMPORT(PQisBusy);
  NES_IMPORT(PQnfields);
  NES_IMPORT(PQntuples);
  NES_IMPORT(PQpingParams);
  NES_IMPORT(PQport);
  NES_IMPORT(PQputCopyData);
  NES_IMPORT(PQputCopyEnd);
  NES_IMPORT(PQresultErrorField);
  NES_IMPORT(PQresultErrorMessage);
  NES_IMPORT(PQresultStatus);
  NES_IMPORT(PQsendQuery);
  NES_IMPORT(PQsendQueryParams);
  NES_IMPORT(PQsetNoticeProcessor);
  NES_IMPORT(PQsetSingleRowMode);
  NES_IMPORT(PQsetnonblocking);
  NES_IMPORT(PQsocket);
  NES_IMPORT(PQstatus);
  // NOLINTEND(readability-identifier-naming)
};

}  // namespace nes
