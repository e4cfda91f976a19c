package dev.oriel.it;

import static org.junit.platform.engine.discovery.ClassNameFilter.includeClassNamePatterns;
import static org.junit.platform.engine.discovery.DiscoverySelectors.selectClass;
import static org.junit.platform.engine.discovery.DiscoverySelectors.selectPackage;

import java.io.PrintWriter;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.junit.platform.engine.TestExecutionResult;
import org.junit.platform.engine.support.descriptor.MethodSource;
import org.junit.platform.launcher.EngineFilter;
import org.junit.platform.launcher.TagFilter;
import org.junit.platform.launcher.TestExecutionListener;
import org.junit.platform.launcher.TestIdentifier;
import org.junit.platform.launcher.core.LauncherDiscoveryRequestBuilder;
import org.junit.platform.launcher.core.LauncherFactory;
import org.junit.platform.launcher.listeners.SummaryGeneratingListener;

/**
 * Runs tests without Maven, for {@code scripts/suite}. A test that is skipped counts as failed. The
 * first argument is a tag expression. Each other is a package or a class below {@code
 * dev.oriel.it}, and with none every {@code *IT} class is searched.
 */
public final class Suite implements TestExecutionListener {
  private final Map<TestIdentifier, Long> starts = new ConcurrentHashMap<>();

  private Suite() {}

  public static void main(String[] args) {
    var request = LauncherDiscoveryRequestBuilder.request();
    if (args.length == 1) {
      request.selectors(selectPackage("dev.oriel")).filters(includeClassNamePatterns(".*IT"));
    }
    for (String name : List.of(args).subList(1, args.length)) {
      String full = "dev.oriel.it." + name;
      request.selectors(name.contains(".") ? selectClass(full) : selectPackage(full));
    }
    request.filters(EngineFilter.includeEngines("junit-jupiter"), TagFilter.includeTags(args[0]));
    var listener = new SummaryGeneratingListener();
    LauncherFactory.create().execute(request.build(), listener, new Suite());
    var summary = listener.getSummary();
    summary.printFailuresTo(new PrintWriter(System.out, true, StandardCharsets.UTF_8), 40);
    long passed = summary.getTestsSucceededCount();
    System.out.printf("%d of %d tests passed%n", passed, summary.getTestsFoundCount());
    boolean complete =
        passed > 0
            && passed == summary.getTestsFoundCount()
            && summary.getContainersSucceededCount() == summary.getContainersFoundCount();
    System.exit(complete ? 0 : 1);
  }

  @Override
  public void executionSkipped(TestIdentifier test, String reason) {
    System.out.printf("%-10s %s: %s%n", "SKIPPED", test.getLegacyReportingName(), reason);
  }

  @Override
  public void executionStarted(TestIdentifier test) {
    starts.put(test, System.nanoTime());
  }

  @Override
  public void executionFinished(TestIdentifier test, TestExecutionResult result) {
    if (test.isTest() && test.getSource().orElse(null) instanceof MethodSource source) {
      System.out.printf(
          "%-10s %5.1f s  %s.%s%s%n",
          result.getStatus(),
          (System.nanoTime() - starts.remove(test)) / 1e9,
          source.getJavaClass().getSimpleName(),
          source.getMethodName(),
          result.getThrowable().map(failure -> ": " + failure).orElse(""));
    }
  }
}
