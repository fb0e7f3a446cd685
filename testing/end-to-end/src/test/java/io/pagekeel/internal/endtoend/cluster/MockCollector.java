package io.pagekeel.internal.endtoend.cluster;

import static java.util.stream.Collectors.toMap;

import com.google.protobuf.ByteString;
import com.google.protobuf.UnknownFieldSet;
import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.Stream;

/**
 * An OpenTelemetry collector on loopback. It reads OTLP's protobuf messages by their fields'
 * numbers.
 */
final class MockCollector implements AutoCloseable {
  private final List<ByteString> requests = new CopyOnWriteArrayList<>();
  private final HttpServer server;

  /** The parent is empty for a root. */
  record Received(String trace, String id, String parent, String name) {}

  MockCollector() throws IOException {
    server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    server.createContext(
        "/v1/traces",
        exchange -> {
          try (exchange) {
            requests.add(ByteString.readFrom(exchange.getRequestBody()));
            exchange.sendResponseHeaders(200, -1);
          }
        });
    server.start();
  }

  String url() {
    return "http://127.0.0.1:" + server.getAddress().getPort();
  }

  /** All that it was sent, as text. */
  String text() {
    return ByteString.copyFrom(requests).toStringUtf8();
  }

  List<Received> spans() {
    return requests.stream()
        .flatMap(request -> field(request, 1))
        .flatMap(resource -> field(resource, 2))
        .flatMap(scope -> field(scope, 2))
        .map(
            span ->
                new Received(
                    hex(span, 1),
                    hex(span, 2),
                    hex(span, 4),
                    field(span, 5).findFirst().orElseThrow().toStringUtf8()))
        .toList();
  }

  /**
   * For each span, the names from its oldest known ancestor down to itself. The first is the id of
   * a parent that is not here, if there is one.
   */
  List<String> paths() {
    Map<String, Received> byId = spans().stream().collect(toMap(Received::id, span -> span));
    return byId.keySet().stream().map(id -> path(id, byId)).distinct().toList();
  }

  private static String path(String id, Map<String, Received> byId) {
    Received span = byId.get(id);
    if (span == null) {
      return id;
    }
    return span.parent().isEmpty() ? span.name() : path(span.parent(), byId) + " > " + span.name();
  }

  private static String hex(ByteString message, int number) {
    return HexFormat.of()
        .formatHex(field(message, number).findFirst().orElse(ByteString.EMPTY).toByteArray());
  }

  private static Stream<ByteString> field(ByteString message, int number) {
    try {
      return UnknownFieldSet.parseFrom(message).getField(number).getLengthDelimitedList().stream();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  @Override
  public void close() {
    server.stop(0);
  }
}
