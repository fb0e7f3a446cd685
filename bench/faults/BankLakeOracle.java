package bench.faults;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;

/** Judges the {@link Bank}'s Iceberg tables as an export, which pyiceberg makes of them. */
final class BankLakeOracle implements Oracle {
  private static final String LAKE = "s3://lake/bank";

  private final Path folder = Files.createDirectories(Path.of("bank-lake"));
  private final BankExportOracle files;
  private final int storePort;

  BankLakeOracle(Bank bank, Data server, int storePort) throws IOException, SQLException {
    this.files = new BankExportOracle(bank, server, "bank_lake", folder);
    this.storePort = storePort;
  }

  @Override
  public void prepare() throws Exception {
    files.prepare();
  }

  @Override
  public boolean judge(Instant end) throws Exception {
    Process reader = reader().start();
    String output = new String(reader.getInputStream().readAllBytes(), UTF_8);
    Oracle.require(reader.waitFor() == 0, "pyiceberg cannot read the lake: " + output);
    return files.judge(end);
  }

  private ProcessBuilder reader() {
    List<String> command =
        new ArrayList<>(
            List.of(
                System.getenv("PAGEKEEL_TESTS_PYICEBERG"),
                System.getProperty("lake.script"),
                "http://127.0.0.1:" + storePort,
                BucketOracle.USER,
                BucketOracle.PASSWORD,
                LAKE));
    command.addAll(Bank.TABLES);
    ProcessBuilder reader = new ProcessBuilder(command);
    reader.environment().keySet().removeIf(name -> name.startsWith("AWS_"));
    reader.environment().put("AWS_EC2_METADATA_DISABLED", "true");
    return reader.directory(folder.toFile()).redirectErrorStream(true);
  }

  @Override
  public boolean promisesOneInstant() {
    return true;
  }
}
