package dev.oriel.cli.demo;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_16;
import static java.nio.charset.StandardCharsets.UTF_16BE;
import static java.nio.charset.StandardCharsets.UTF_16LE;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.counting;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.oriel.Cluster;
import dev.oriel.Communicator;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.text.Normalizer;
import java.text.Normalizer.Form;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Random;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The demo's rank program, on ranks in this JVM, against a count by regular expression. */
class WordCountTest {
  private static final Pattern WORD =
      Pattern.compile("[\\p{L}\\p{Nd}][\\p{L}\\p{Nd}\\p{M}\\u200C\\u200D]*");
  private static final Pattern IGNORED = Pattern.compile("[\\p{Cf}&&[^\\u200B-\\u200D\\uFEFF]]");
  private static final long ONE_MERGE = Long.MAX_VALUE;
  private static final long MERGE_EVERY_CHUNK = 1;

  @ParameterizedTest
  @ValueSource(ints = {1, 3, 8})
  void realTextsMatchAnIndependentCount(int ranks) throws IOException {
    String licence = Files.readString(Path.of("../LICENSE"));
    String sample = Files.readString(Path.of("src/main/resources/dev/oriel/cli/demo/sample.txt"));
    Cluster.runLocal(
        ranks,
        world -> {
          try (Text text = Text.open(Path.of("../LICENSE"))) {
            check(world, text, ONE_MERGE, 0, expected(licence, 0));
            for (int top : new int[] {1, 10, 100, 999_999_999}) {
              check(world, text, ONE_MERGE, top, expected(licence, top));
            }
          }
          check(world, Text.sample(), ONE_MERGE, 0, expected(sample, 0));
        });
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 3, 8})
  void edgeCasesGiveTheseExactLines(int ranks) {
    Map<String, String> cases =
        Map.of(
            "", "",
            "\uFEFF", "",
            " .\r\n", "",
            "A", "1\ta\n",
            "\uFEFFone\r\nTwo\r\ntwo\r\n", "2\ttwo\n1\tone\n",
            "it's x_1\0x 42", "2\tx\n1\t1\n1\t42\n1\tit\n1\ts\n",
            // In UTF-16 order the Deseret letter would come before the full-width one.
            "𐐀 Ａ é z", "1\tz\n1\té\n1\tａ\n1\t𐐨\n",
            "日本—語😀日本。٤٢", "2\t日本\n1\t٤٢\n1\t語\n",
            "ΟΔΟΣ οδος ΣΑΣΑ Σ İI", "2\tοδος\n1\ti\u0307i\n1\tσ\n1\tσασα\n",
            "abcdefghi abcdefgh abcdefg", "1\tabcdefg\n1\tabcdefgh\n1\tabcdefghi\n");
    Cluster.runLocal(
        ranks,
        world -> {
          for (Map.Entry<String, String> c : cases.entrySet()) {
            check(world, text(c.getKey().getBytes(UTF_8)), ONE_MERGE, 0, c.getValue());
          }
        });
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 3})
  void marksBelongToTheirWordAndEquivalentSpellingsAreOne(int ranks) {
    Map<String, String> cases =
        Map.of(
            "हिन्दी भाषा",
            "1\tभाषा\n1\tहिन्दी\n",
            "re\u0301sume\u0301 RÉSUMÉ resume",
            "2\trésumé\n1\tresume\n",
            "e\u0323\u0302 e\u0302\u0323 \u1EC6",
            "3\t\u1EC7\n",
            "\u1112\u1161\u11AB \uD55C",
            "2\t\uD55C\n",
            "J\u030C \u01F0 İ I\u0307",
            "2\ti\u0307\n2\t\u01F0\n",
            "ΟΔΟ\u0301Σ οδός ΑΣ\u0301Α",
            "2\tοδός\n1\tασ\u0301α\n",
            "\u0301 \u0301a =\u0338",
            "1\ta\n",
            "co\u00ADop\u200F coop x\u200Bx",
            "2\tcoop\n2\tx\n",
            "می\u200Cروم",
            "1\tمی\u200Cروم\n",
            " ".repeat(Share.CHUNK_BYTES - 1) + "e\u0301",
            "1\té\n");
    Cluster.runLocal(
        ranks,
        world -> {
          for (Map.Entry<String, String> c : cases.entrySet()) {
            check(world, text(c.getKey().getBytes(UTF_8)), ONE_MERGE, 0, c.getValue());
          }
        });
  }

  @Test
  void everyCharacterCountsAsItsDecomposition() {
    String composed =
        IntStream.rangeClosed(0, Character.MAX_CODE_POINT)
            .mapToObj(Character::toString)
            .filter(c -> !Normalizer.isNormalized(c, Form.NFD))
            .map(c -> c + " a" + c)
            .collect(joining(" "));
    Text decomposed = text(Normalizer.normalize(composed, Form.NFD).getBytes(UTF_8));
    String expected = expected(composed, 0);
    Cluster.runLocal(1, world -> check(world, decomposed, ONE_MERGE, 0, expected));
  }

  @Test
  void anEndlessRunOfMarksTakesLinearTime() {
    Word word = new Word();
    ("x" + "\u0301\u0316".repeat(1_000_000)).codePoints().forEach(word::append);
    int length = word.length();
    word.compose();
    assertThat(word.length()).isEqualTo(length);
  }

  @Test
  void everyCodePointIsClassifiedAndLowerCasedAsTheJdkDoes() {
    assertCounts(
        3,
        ONE_MERGE,
        IntStream.rangeClosed(0, Character.MAX_CODE_POINT)
            .filter(c -> Character.getType(c) != Character.SURROGATE)
            .mapToObj(Character::toString)
            .collect(joining(" ")));
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 3, 8})
  void theTableGrowsOverManyMerges(int ranks) {
    long seed = Long.getLong("seed", System.nanoTime());
    System.out.println("seed " + seed);
    Random random = new Random(seed);
    String[] stems = {"", "Ж", "語", "𐐀", "averylongcommonprefix"};
    String[] gaps = {" ", "\r\n", "—", "😀"};
    StringBuilder text = new StringBuilder();
    for (int i = 0; i < 150_000; i++) {
      text.append(stems[random.nextInt(stems.length)]).append(random.nextInt(1 + i / 10));
      text.append(gaps[random.nextInt(gaps.length)]);
    }
    assertCounts(ranks, MERGE_EVERY_CHUNK, text.toString());
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 8})
  void aWordMaySpanSeveralShares(int ranks) {
    String word = "Aé語𐐀".repeat(300_000);
    assertCounts(ranks, MERGE_EVERY_CHUNK, "a " + word + "x " + word + "y " + word + "x");
  }

  @Test
  void aLongWordOfSpecialLettersTakesLinearTime() {
    Text text = text("İΣ".repeat(1_000_000).getBytes(UTF_8));
    String expected = "1\t" + "i\u0307σ".repeat(999_999) + "i\u0307ς\n";
    Cluster.runLocal(1, world -> check(world, text, ONE_MERGE, 0, expected));
  }

  @Test
  void wordsWithEqualTagsStayApart() {
    Map<Long, String> shortWords = new HashMap<>();
    for (int i = 0; i < 100_000; i++) {
      shortWords.put(tag("s" + i), "s" + i);
    }
    String longer =
        IntStream.iterate(0, i -> i + 1)
            .mapToObj(i -> "l".repeat(80) + i)
            .filter(word -> shortWords.containsKey(tag(word)))
            .findFirst()
            .orElseThrow();
    String shorter = shortWords.get(tag(longer));
    String nextChunk = " ".repeat(Share.CHUNK_BYTES);
    for (List<String> words :
        List.of(List.of(shorter, longer, longer), List.of(longer, shorter, shorter))) {
      assertCounts(1, ONE_MERGE, String.join(" ", words));
      assertCounts(1, MERGE_EVERY_CHUNK, String.join(nextChunk, words));
    }
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 3, 8})
  void everyRankLearnsWhereTheTextIsNotUtf8(int ranks) {
    String good = "word ".repeat(30_000);
    Cluster.runLocal(
        ranks,
        world -> {
          byte[] latin1 = (good + "café " + good + "é ").getBytes(ISO_8859_1);
          assertRefused(world, latin1, "byte 0xE9 at offset 150003 ");
          byte[] whole = (good + "語").getBytes(UTF_8);
          assertRefused(world, Arrays.copyOf(whole, whole.length - 1), "0xE8 at offset 150000 ");
          for (String overlongSurrogateOrStray : List.of("c080", "eda080", "f4908080", "80")) {
            byte[] bytes = HexFormat.of().parseHex("6120" + overlongSurrogateOrStray + "2062");
            assertRefused(world, bytes, "at offset 2 ");
          }
          for (var charset : List.of(UTF_16, UTF_16BE, UTF_16LE)) {
            assertRefused(world, good.getBytes(charset), "UTF-16");
          }
        });
  }

  @Test
  void aFileThatShrinksIsReported(@TempDir Path folder) throws Exception {
    Path file = Files.writeString(folder.resolve("text"), "one two three four five six");
    try (Text text = Text.open(file)) {
      Files.writeString(file, "one two three");
      Cluster.runLocal(
          3,
          world ->
              assertThatThrownBy(() -> new WordCount(world, ONE_MERGE, _ -> {}).count(text, 0))
                  .hasMessageContaining("became shorter"));
    }
  }

  private static void assertRefused(Communicator world, byte[] bytes, String cause) {
    assertThatThrownBy(() -> new WordCount(world, ONE_MERGE, _ -> {}).count(text(bytes), 0))
        .isInstanceOf(BadTextException.class)
        .hasMessageContainingAll("not UTF-8", cause);
  }

  private static void assertCounts(int ranks, long tallyBytes, String content) {
    Text text = text(content.getBytes(UTF_8));
    String expected = expected(content, 0);
    Cluster.runLocal(ranks, world -> check(world, text, tallyBytes, 0, expected));
  }

  private static void check(Communicator world, Text text, long tallyBytes, int top, String lines)
      throws Exception {
    ByteArrayOutputStream out = new ByteArrayOutputStream();
    new WordCount(world, tallyBytes, _ -> {}).count(text, top).writeTo(out);
    if (world.rank() == 0) {
      assertThat(out.toString(UTF_8)).isEqualTo(lines);
    }
  }

  private static Text text(byte[] bytes) {
    return new Text.InMemory(ByteBuffer.wrap(bytes));
  }

  private static long tag(String text) {
    Word word = new Word();
    text.codePoints().forEach(word::append);
    return Tally.tagOf(word.hash());
  }

  private static String expected(String text, int top) {
    Comparator<String> codePointOrder =
        Comparator.comparing(word -> word.codePoints().toArray(), Arrays::compare);
    return WORD
        .matcher(IGNORED.matcher(text).replaceAll(""))
        .results()
        .collect(
            groupingBy(
                match -> Normalizer.normalize(match.group().toLowerCase(Locale.ROOT), Form.NFC),
                counting()))
        .entrySet()
        .stream()
        .sorted(
            Map.Entry.<String, Long>comparingByValue()
                .reversed()
                .thenComparing(Map.Entry.comparingByKey(codePointOrder)))
        .limit(top == 0 ? Long.MAX_VALUE : top)
        .map(entry -> entry.getValue() + "\t" + entry.getKey() + "\n")
        .collect(joining());
  }
}
