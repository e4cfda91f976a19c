package dev.oriel.it.rdma;

import static org.junit.platform.engine.discovery.DiscoverySelectors.selectClass;
import static org.junit.platform.engine.discovery.DiscoverySelectors.selectPackage;

import java.io.PrintWriter;
import java.nio.charset.StandardCharsets;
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
 * Runs the tests tagged "rdma" or "conformance" without Maven, which an emulated machine cannot
 * afford. A test that is skipped counts as failed. Each argument is a package or a class, below
 * {@code dev.oriel.it}.
 */
public final class Suite implements TestExecutionListener {
  private long started;

  private Suite() {}

  public static void main(String[] names) {
    var request = LauncherDiscoveryRequestBuilder.request();
    for (String name : names) {
      String full = "dev.oriel.it." + name;
      request.selectors(name.contains(".") ? selectClass(full) : selectPackage(full));
    }
    request.filters(
        EngineFilter.includeEngines("junit-jupiter"), TagFilter.includeTags("rdma", "conformance"));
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
  public void executionStarted(TestIdentifier test) {
    started = System.nanoTime();
  }

  @Override
  public void executionFinished(TestIdentifier test, TestExecutionResult result) {
    if (test.isTest() && test.getSource().orElse(null) instanceof MethodSource source) {
      System.out.printf(
          "%-10s %5.1f s  %s.%s%s%n",
          result.getStatus(),
          (System.nanoTime() - started) / 1e9,
          source.getJavaClass().getSimpleName(),
          source.getMethodName(),
          result.getThrowable().map(failure -> ": " + failure).orElse(""));
    }
  }
}
