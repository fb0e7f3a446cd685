package bench;

import io.pagekeel.JobProgress;
import io.pagekeel.JobRequest;
import io.pagekeel.Pagekeel;
import io.pagekeel.PagekeelClient;
import io.temporal.client.WorkflowClient;
import io.temporal.serviceclient.WorkflowServiceStubs;
import io.temporal.serviceclient.WorkflowServiceStubsOptions;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Scanner;

/**
 * The Java client of bench/interfaces. It runs each job that standard input names, and prints the
 * state in which it has ended. Its argument is Temporal's address.
 */
final class StartJob {
  private StartJob() {}

  public static void main(String[] args) throws InterruptedException {
    WorkflowServiceStubs temporal =
        WorkflowServiceStubs.newServiceStubs(
            WorkflowServiceStubsOptions.newBuilder().setTarget(args[0]).build());
    try (Pagekeel pagekeel = new Pagekeel(Path.of("pagekeel.yaml"));
        Scanner names = new Scanner(System.in, StandardCharsets.UTF_8)) {
      PagekeelClient client = pagekeel.client(WorkflowClient.newInstance(temporal));
      while (names.hasNext()) {
        JobRequest job = JobRequest.of(names.next());
        client.start(job);
        System.out.println(
            client.await(job, Duration.ofMinutes(5)).map(JobProgress::state).orElseThrow());
      }
    } finally {
      temporal.shutdownNow();
    }
  }
}
