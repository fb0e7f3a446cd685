package bench;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URI;
import java.time.Instant;
import java.util.stream.IntStream;

/**
 * An API that lists N invoices, so many to a page, and gives each at {@code /invoices/in_NUMBER}.
 */
public final class InvoiceServer {
  private static final String ONE = "/invoices/in_";
  private static final Instant FIRST_CREATED = Instant.parse("2026-01-01T00:00:00Z");

  private InvoiceServer() {}

  public static void main(String[] args) throws IOException {
    int items = Integer.parseInt(args[0]);
    int pageSize = Integer.parseInt(args[1]);
    HttpServer server =
        HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    server.createContext(
        "/",
        exchange -> {
          URI url = exchange.getRequestURI();
          String reply =
              url.getPath().startsWith(ONE) ? one(url, items) : page(url, items, pageSize);
          byte[] body = reply.getBytes(UTF_8);
          exchange.sendResponseHeaders(reply.equals("{}") ? 404 : 200, body.length);
          exchange.getResponseBody().write(body);
          exchange.close();
        });
    server.start();
    System.out.println("http://127.0.0.1:" + server.getAddress().getPort() + "/invoices");
  }

  private static String one(URI url, int items) {
    int number = Integer.parseInt(url.getPath().substring(ONE.length()));
    return number < items ? invoice(number) : "{}";
  }

  private static String page(URI url, int items, int pageSize) {
    String query = url.getQuery();
    int from = query == null ? 0 : Integer.parseInt(query.substring("cursor=c".length()));
    int to = Math.min(items, from + pageSize);
    String next = to == items ? "null" : "\"c" + to + "\"";
    return IntStream.range(from, to)
        .mapToObj(InvoiceServer::invoice)
        .collect(joining(",", "{\"next\":" + next + ",\"items\":[", "]}"));
  }

  private static String invoice(int number) {
    return "{\"id\":\"in_"
        + number
        + "\",\"amount\":"
        + number % 1000
        + ".25,\"status\":\"paid\",\"customer\":\"cus_"
        + number % 599
        + "\",\"created\":\""
        + FIRST_CREATED.plusSeconds(number)
        + "\"}";
  }
}
