package io.pagekeel.internal.endpoint.mcp;

import java.io.IOException;

/** Sends JSON-RPC messages to a client, each at once. */
interface MessageSink {
  void send(Object message) throws IOException;
}
