#pragma once

#include <sql.h>
#include <sqlext.h>

#include "nes-common/program/shared_library.h"

namespace nes {

struct Libodbc : SharedLibrary {
  Libodbc() : SharedLibrary("libodbc.so.2", "libodbc2") {}

  static const Libodbc& Get() {
    static const auto& library = *new Libodbc();
    return library;
  }

  // NOLINTBEGIN(readability-identifier-naming): the names are the library's.
  NES_IMPORT(SQLAllocHandle);
  NES_IMPORT(SQLBindParameter);
  NES_IMPORT(SQLDescribeCol);
  NES_IMPORT(SQLDisconnect);
  NES_IMPORT(SQLDriverConnect);
  NES_IMPORT(SQLEndTran);
  NES_IMPORT(SQLExecute);
  NES_IMPORT(SQLFetch);
  NES_IMPORT(SQLFreeHandle);
  NES_IMPORT(SQLGetData);
  NES_IMPORT(SQLGetDiagRec);
  NES_IMPORT(SQLGetInfo);
  NES_IMPORT(SQLNumResultCols);
  NES_IMPORT(SQLPrepare);
  NES_IMPORT(SQLRowCount);
  NES_IMPORT(SQLSetConnectAttr);
  NES_IMPORT(SQLSetEnvAttr);
  NES_IMPORT(SQLSetStmtAttr);
  // NOLINTEND(readability-identifier-naming)
};

}  // namespace nes
