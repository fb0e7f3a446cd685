package io.pagekeel.internal.starter.cli;

import io.pagekeel.internal.contract.ErrorCode;
import io.pagekeel.internal.contract.PagekeelException;
import io.pagekeel.internal.starter.config.setting.SystemText;
import io.pagekeel.internal.starter.tracing.Traces;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.logging.LogManager;
import org.slf4j.LoggerFactory;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.OptionSpec;
import picocli.CommandLine.Option;

/** The {@code pagekeel} command. */
@Command(
    name = "pagekeel",
    description =
        "Reads a large, changing result page by page, and delivers every row exactly once or says"
            + " that it did not.",
    synopsisSubcommandLabel = "COMMAND")
public final class Main {
  private static final Map<String, Class<?>> COMMANDS = new LinkedHashMap<>();

  static {
    COMMANDS.put("demo", DemoCommand.class);
    COMMANDS.put("export", ExportCommand.class);
    COMMANDS.put("sync", SyncCommand.class);
    COMMANDS.put("run", RunCommand.class);
    COMMANDS.put("verify", VerifyCommand.class);
    COMMANDS.put("status", StatusCommand.class);
    COMMANDS.put("history", HistoryCommand.class);
    COMMANDS.put("rejects", RejectsCommand.class);
    COMMANDS.put("resume", ResumeCommand.class);
    COMMANDS.put("approve", ApproveCommand.class);
    COMMANDS.put("deny", DenyCommand.class);
    COMMANDS.put("init", InitCommand.class);
    COMMANDS.put("check", CheckCommand.class);
    COMMANDS.put("serve", ServeCommand.class);
    COMMANDS.put("keys", KeysCommand.class);
    COMMANDS.put("dev", DevCommand.class);
    COMMANDS.put("worker", WorkerCommand.class);
    COMMANDS.put("start", StartCommand.class);
    COMMANDS.put("pause", PauseCommand.class);
    COMMANDS.put("cancel", CancelCommand.class);
    COMMANDS.put("schedule", ScheduleCommand.class);
    COMMANDS.put("schema", SchemaCommand.class);
    COMMANDS.put("completion", CompletionCommand.class);
  }

  /** Each of their calls and runs is a trace of its own. */
  private static final Set<String> SERVERS = Set.of("serve", "worker", "dev");

  private static final Set<String> RUN_A_JOB = Set.of("export", "sync", "run");

  @Mixin CommonOptions options = new CommonOptions();

  @Option(names = "--version", versionHelp = true, description = "Print the version.")
  boolean version;

  private Main() {}

  static CommandLine commandLine(Predicate<String> wanted) {
    CommandLine cli = new CommandLine(new Main());
    cli.getCommandSpec().version("pagekeel " + Main.class.getPackage().getImplementationVersion());
    COMMANDS.forEach(
        (name, command) -> {
          if (wanted.test(name)) {
            cli.addSubcommand(name, command);
          }
        });
    Converters.register(cli);
    return cli;
  }

  public static void main(String[] args) {
    if (args.length > 0 && RUN_A_JOB.contains(args[0])) {
      Preloader.start();
    }
    configureLogging();
    Traces.startIfAsked(warning -> Terminal.ERR.println("warning: " + warning));
    int status = run(args);
    Traces.end(status);
    System.exit(status);
  }

  /** Libraries say nothing, unless PAGEKEEL_DEBUG is set. */
  public static void configureLogging() {
    boolean debug = !System.getenv().getOrDefault("PAGEKEEL_DEBUG", "").isEmpty();
    System.setProperty("org.slf4j.simpleLogger.defaultLogLevel", debug ? "info" : "off");
    System.setProperty("org.slf4j.simpleLogger.log.io.pagekeel", debug ? "debug" : "off");
    if (!debug) {
      LogManager.getLogManager().reset();
    }
    // Threads that race to initialize SLF4J make it print a warning.
    LoggerFactory.getILoggerFactory();
  }

  /** Returns the exit status. */
  public static int run(String... args) {
    // Reading a command's annotations takes time, so only the one in use is read.
    Set<String> named = new HashSet<>(Arrays.asList(args));
    boolean known = !Collections.disjoint(named, COMMANDS.keySet()) && !args[0].startsWith("-");
    boolean json = named.contains("--json");
    try {
      named.forEach(argument -> SystemText.require("an argument", argument));
    } catch (PagekeelException e) {
      return Terminal.fail(e, json);
    }
    return commandLine(name -> !known || named.contains(name))
        .setExpandAtFiles(false)
        .setExecutionStrategy(Main::execute)
        .setParameterExceptionHandler((e, unused) -> Terminal.fail(usage(e), json))
        .setExecutionExceptionHandler((e, command, parsed) -> Terminal.fail(e, json))
        .execute(args);
  }

  /** An option that stands before the command counts as the command's own. */
  private static int execute(CommandLine.ParseResult parsed) {
    List<CommandLine> commands = parsed.asCommandLineList();
    CommandLine last = commands.get(commands.size() - 1);
    for (OptionSpec given : parsed.matchedOptions()) {
      OptionSpec own = last.getCommandSpec().findOption(given.longestName());
      if (own != null && !last.getParseResult().hasMatchedOption(own)) {
        own.setValue(given.getValue());
      }
    }
    Supplier<Integer> command = () -> new CommandLine.RunLast().execute(parsed);
    return SERVERS.contains(last.getCommandName())
        ? command.get()
        : Traces.ofCommand("pagekeel " + last.getCommandName(), command);
  }

  private static PagekeelException usage(CommandLine.ParameterException e) {
    if (e.getCause() instanceof PagekeelException fromConverter) {
      return fromConverter;
    }
    CommandLine command = e.getCommandLine();
    if (command.getParent() == null && command.getParseResult().originalArgs().isEmpty()) {
      command.usage(Terminal.ERR);
    }
    // A misplaced argument is repeated in the message, and may be a URL with a password.
    String problem = String.valueOf(e.getMessage()).replaceAll("(?s)(://|password=).*", "$1...");
    List<String> near =
        e instanceof CommandLine.UnmatchedArgumentException unmatched
            ? unmatched.getSuggestions()
            : List.of();
    return ErrorCode.INVALID_ARGUMENT.error(
        problem,
        (near.isEmpty() ? "" : "Did you mean " + near.get(0) + "? ")
            + "See \""
            + command.getCommandSpec().qualifiedName()
            + " --help\".");
  }
}
