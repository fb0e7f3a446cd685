package io.pagekeel.internal.starter.cluster;

import io.micrometer.prometheusmetrics.PrometheusMeterRegistry;
import jakarta.servlet.http.HttpServlet;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;

/** Serves metrics in Prometheus's text format. */
final class MetricsServlet extends HttpServlet {
  private static final long serialVersionUID = 1;
  private final transient PrometheusMeterRegistry metrics;
  private final transient Runnable beforeScrape;

  MetricsServlet(PrometheusMeterRegistry metrics, Runnable beforeScrape) {
    this.metrics = metrics;
    this.beforeScrape = beforeScrape;
  }

  @Override
  protected void doGet(HttpServletRequest request, HttpServletResponse response)
      throws IOException {
    beforeScrape.run();
    response.setContentType("text/plain; version=0.0.4; charset=utf-8");
    metrics.scrape(response.getOutputStream());
  }
}
