package dev.oriel.cli.launch;

import static org.assertj.core.api.Assertions.assertThat;

import java.lang.reflect.Method;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;

class RankOptionsTest {
  private static final Pattern METHOD = Pattern.compile(".*,([\\w.]+)::(\\w+)");

  @Test
  void ranksGetNativeAccess() throws Exception {
    assertThat(RankOptions.read()).contains("--enable-native-access=ALL-UNNAMED");
  }

  /** The JVM says nothing about a name that matches no method. */
  @Test
  void everyMethodThatTheyNameExists() throws Exception {
    List<Matcher> named =
        RankOptions.read().stream().map(METHOD::matcher).filter(Matcher::matches).toList();
    assertThat(named).isNotEmpty();
    for (Matcher name : named) {
      assertThat(Class.forName(name.group(1)).getDeclaredMethods())
          .extracting(Method::getName)
          .as(name.group())
          .contains(name.group(2));
    }
  }
}
