package io.pagekeel.internal.starter.lake;

import static org.assertj.core.api.Assertions.assertThat;

import io.pagekeel.internal.activities.engine.location.Location;
import io.pagekeel.internal.activities.files.proof.ExportVerifier;
import io.pagekeel.internal.activities.iceberg.catalog.LocationFileIO;
import io.pagekeel.internal.activities.iceberg.catalog.TablePlace;
import io.pagekeel.internal.activities.iceberg.snapshot.StoredTable;
import io.pagekeel.internal.contract.ErrorCode;
import io.pagekeel.internal.contract.Json;
import io.pagekeel.internal.contract.SignatureVerifier;
import io.pagekeel.internal.endpoint.keys.KeyRing;
import jakarta.servlet.DispatcherType;
import jakarta.servlet.FilterChain;
import jakarta.servlet.ServletException;
import jakarta.servlet.ServletRequest;
import jakarta.servlet.ServletResponse;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URI;
import java.util.EnumSet;
import java.util.Map;
import org.apache.iceberg.HasTableOperations;
import org.apache.iceberg.Table;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.jdbc.JdbcCatalog;
import org.apache.iceberg.rest.RESTCatalogAdapter;
import org.apache.iceberg.rest.RESTCatalogServlet;
import org.eclipse.jetty.ee11.servlet.ServletContextHandler;
import org.eclipse.jetty.server.Server;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A lake in the REST catalogue of Iceberg's own tests. */
class IcebergCatalogIT extends IcebergScenario {
  private static final String TOKEN = "the-catalogues-token";

  @AutoClose("stop")
  private final Server server =
      new Server(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0));

  @AutoClose private JdbcCatalog catalog;
  private volatile boolean losesRepliesToCommits;

  @BeforeEach
  void serve() throws Exception {
    catalog =
        new JdbcCatalog(
            properties -> new LocationFileIO(new Location.OnDisk(user.folder)), null, true);
    catalog.initialize(
        "test",
        Map.of(
            "uri",
            "jdbc:postgresql://localhost:" + warehouse.value("show port") + "/" + warehouse.name,
            "jdbc.user",
            "postgres",
            "jdbc.password",
            URI.create(warehouse.url()).getUserInfo().substring("postgres:".length()),
            "warehouse",
            user.file("elsewhere").toString()));
    ServletContextHandler routes = new ServletContextHandler();
    routes.addServlet(new RESTCatalogServlet(new RESTCatalogAdapter(catalog)), "/*");
    routes.addFilter(this::guard, "/*", EnumSet.of(DispatcherType.REQUEST));
    server.setHandler(routes);
    server.start();
    db.items(30);
  }

  private void guard(ServletRequest request, ServletResponse response, FilterChain next)
      throws IOException, ServletException {
    HttpServletRequest http = (HttpServletRequest) request;
    HttpServletResponse reply = (HttpServletResponse) response;
    String given = http.getHeader("Authorization");
    if (!given.equals("Bearer " + TOKEN)) {
      reply.setStatus(401);
      reply
          .getWriter()
          .write(
              Json.write(
                  Map.of(
                      "error",
                      Map.of(
                          "code",
                          401,
                          "type",
                          "NotAuthorizedException",
                          "message",
                          "unknown: " + given))));
      return;
    }
    next.doFilter(request, response);
    if (losesRepliesToCommits
        && http.getMethod().equals("POST")
        && http.getRequestURI().endsWith("/items")) {
      reply.reset();
      reply.setStatus(504);
    }
  }

  private void mirrorWith(String token) {
    mirror(
        "",
        ", keep_snapshots: 1h, catalog: {uri: \"" + server.getURI() + "\", token: " + token + "}",
        "");
  }

  @Override
  Table table(String name) {
    return catalog.loadTable(TableIdentifier.of("public", name));
  }

  @Override
  ExportVerifier.Verified verified(String name) {
    String metadata =
        ((HasTableOperations) table(name)).operations().current().metadataFileLocation();
    return StoredTable.at(Location.parse(metadata, user.folder))
        .orElseThrow()
        .verify(new SignatureVerifier(new KeyRing(user.file(".pagekeel"))::publicKeys));
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void eachRunCommitsOnce(boolean losesReplies) {
    losesRepliesToCommits = losesReplies;
    mirrorWith(TOKEN);
    sync();
    sync();
    db.execute("delete from items where id = 10", "alter table items add tags text[]");
    sync();

    assertEqual("items");
    assertThat(snapshots("items")).isEqualTo(2);
    assertThat(dataFiles("items"))
        .allMatch(file -> file.startsWith(user.file("lake/public/items/data").toString()));
    mirror(
        "",
        ", keep_snapshots: 1ms, catalog: {uri: \"" + server.getURI() + "\", token: " + TOKEN + "}",
        "");
    sync();
    assertThat(snapshots("items")).isEqualTo(1);
    assertThat(TablePlace.list(place("items").data())).hasSize(1);
  }

  @Test
  void aWrongTokenIsNotQuoted() {
    mirrorWith("another-token");

    fails(ErrorCode.UNAUTHORIZED).contains("catalogue").doesNotContain("another-token");
  }

  @Test
  void aLakeWithoutACatalogueIsNotOverwrittenByOne() {
    mirror();
    sync();
    mirrorWith(TOKEN);

    fails(ErrorCode.TARGET_NOT_EMPTY).contains("--adopt");
  }
}
