package io.pagekeel.internal.starter.run;

import com.google.common.util.concurrent.ThreadFactoryBuilder;
import io.grpc.ManagedChannel;
import io.grpc.Server;
import io.grpc.inprocess.InProcessChannelBuilder;
import io.grpc.inprocess.InProcessServerBuilder;
import io.temporal.internal.testservice.TestServicesStarter;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;

/**
 * The SDK's test server, inside this process. It has threads of its own, because a poll that is
 * under way when it closes must be interrupted: it would otherwise wait for ever, and keep every
 * history in memory.
 */
final class EmbeddedTemporal implements AutoCloseable {
  private final TestServicesStarter services =
      new TestServicesStarter(/* lockTimeSkipping= */ true, /* initialTimeMillis= */ 0);
  private final ExecutorService threads =
      Executors.newCachedThreadPool(
          new ThreadFactoryBuilder().setDaemon(true).setNameFormat("pagekeel-temporal-%d").build());
  private final Server server;
  private final ManagedChannel channel;

  EmbeddedTemporal() {
    String name = InProcessServerBuilder.generateName();
    InProcessServerBuilder builder = InProcessServerBuilder.forName(name).executor(threads);
    services.getServices().forEach(builder::addService);
    try {
      server = builder.build().start();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    channel = InProcessChannelBuilder.forName(name).directExecutor().build();
  }

  ManagedChannel channel() {
    return channel;
  }

  @Override
  public void close() {
    channel.shutdownNow();
    server.shutdownNow();
    threads.shutdownNow();
    services.close();
  }
}
