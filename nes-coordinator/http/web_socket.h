#pragma once

#include <memory>

#include "boost/beast/http/message.hpp"
#include "boost/beast/http/string_body.hpp"

#include "nes-coordinator/http/exchange.h"
#include "nes-coordinator/http/transport.h"

namespace nes {

// Answers the upgrade. Null if it was malformed or the client has gone. What the client sends is
// dropped. `transport` must outlive the result.
std::unique_ptr<EventStream> AcceptWebSocket(
    Transport& transport,
    const boost::beast::http::request<boost::beast::http::string_body>& upgrade);

}  // namespace nes
