import assert from "node:assert/strict";
import { once } from "node:events";
import http from "node:http";
import https from "node:https";
import { text } from "node:stream/consumers";
import WebSocket from "ws";

/** A client that, unlike fetch, sends any header. */
export class Api {
  constructor(url, { token, ca } = {}) {
    this.url = url;
    this.ca = ca;
    this.headers = token === undefined ? {} : { authorization: `Bearer ${token}` };
  }

  /** Gives the response with its body unread. `path` is sent as it is. */
  async open(method, path, body, headers = {}) {
    const protocol = this.url.startsWith("https") ? https : http;
    // Given the URL itself, the https of Node.js 18 ignores `path`.
    const { hostname, port } = new URL(this.url);
    const request = protocol.request({
      hostname,
      port,
      method,
      path,
      ca: this.ca,
      agent: false,
      headers: { ...this.headers, ...headers },
    });
    request.end(typeof body === "object" ? JSON.stringify(body) : body);
    return (await once(request, "response"))[0];
  }

  async call(...request) {
    const response = await this.open(...request);
    const content = await text(response);
    const isJson = response.headers["content-type"] === "application/json" && content !== "";
    return {
      status: response.statusCode,
      headers: response.headers,
      body: isJson ? JSON.parse(content) : content,
    };
  }

  /** Gives the body, and fails the test on an error. */
  async ask(...request) {
    const { status, body } = await this.call(...request);
    assert.equal(status, 200, JSON.stringify(body));
    return body;
  }

  async refuses(status, message, ...request) {
    const response = await this.call(...request);
    assert.equal(response.status, status, `${request[1]}: ${JSON.stringify(response.body)}`);
    assert.match(response.body.error.message, message);
  }

  /** Gives the name of the script's first query. */
  async submit(sql) {
    return (await this.ask("POST", "/v1/statements", { sql })).queries[0]?.name;
  }

  /** Gives all events, once the query has ended. */
  async results(query, parameters = "") {
    return parseEvents(await this.ask("GET", `/v1/queries/${query}/results${parameters}`));
  }

  /** Rejects if the upgrade is refused. The socket gathers `events`. */
  async socket(query, parameters = "", headers = {}) {
    const url = `${this.url.replace("http", "ws")}v1/queries/${query}/results${parameters}`;
    const socket = new WebSocket(url, { ca: this.ca, headers: { ...this.headers, ...headers } });
    socket.events = [];
    socket.on("message", (data) => socket.events.push(JSON.parse(data)));
    socket.closed = new Promise((resolve) => socket.on("close", resolve));
    await once(socket, "open");
    return socket;
  }
}

export function parseEvents(stream) {
  const lines = stream.split("\n\n").filter((line) => line.startsWith("data: "));
  return lines.map((line) => JSON.parse(line.slice("data: ".length)));
}

export function rowsOf(events) {
  return events.flatMap((event) => event.rows ?? []);
}
