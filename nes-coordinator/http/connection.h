#pragma once

#include "nes-coordinator/http/exchange.h"
#include "nes-coordinator/http/transport.h"

namespace nes {

// Reads requests in HTTP/1.1 and hands each to `handler`, until either side ends the connection.
void ServeRequests(Transport& transport, const HttpHandler& handler);

// Sends `response` without reading a request.
void RefuseRequests(Transport& transport, const HttpResponse& response);

}  // namespace nes
