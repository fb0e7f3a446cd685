package io.pagekeel.internal.postgres.value;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.pagekeel.internal.postgres.catalogue.ValueType;
import java.util.Collections;
import java.util.List;

/** CSV that {@code COPY ... CSV HEADER} reads back to equal values. */
final class CsvEncoder implements RowEncoder {
  private final List<String> names;
  private final boolean[] isText;
  private final boolean guardFormulas;

  CsvEncoder(List<String> names, List<ValueType> types, boolean guardFormulas) {
    this.names = names;
    this.guardFormulas = guardFormulas;
    isText = new boolean[types.size()];
    for (int i = 0; i < isText.length; i++) {
      isText[i] = types.get(i).is(ValueType.Kind.TEXT);
    }
  }

  @Override
  public String header() {
    List<ValueType> allText =
        Collections.nCopies(names.size(), new ValueType(ValueType.Kind.TEXT, false));
    byte[][] cells = names.stream().map(name -> name.getBytes(UTF_8)).toArray(byte[][]::new);
    RowBuffer out = new RowBuffer(256);
    new CsvEncoder(names, allText, guardFormulas).write(Row.of(cells), out);
    return out.toString();
  }

  @Override
  public int write(Row row, RowBuffer out) {
    int formulas = 0;
    for (int i = 0; i < isText.length; i++) {
      if (i > 0) {
        out.add(',');
      }
      if (row.isNull(i)) {
        continue;
      }
      if (row.form(i) != CellForm.TEXT) {
        BinaryValues.write(row, i, out);
        continue;
      }

      byte[] text = row.array(i);
      int from = row.from(i);
      int to = row.to(i);
      boolean formula = isText[i] && from < to && beginsFormula(text[from]);
      formulas += formula ? 1 : 0;
      if ((formula && guardFormulas) || needsQuotes(text, from, to)) {
        quote(text, from, to, formula && guardFormulas, out);
      } else {
        out.add(text, from, to);
      }
    }
    out.add('\n');
    return formulas;
  }

  private static boolean beginsFormula(byte b) {
    return b == '=' || b == '+' || b == '-' || b == '@' || b == '\t' || b == '\r';
  }

  private static boolean needsQuotes(byte[] text, int from, int to) {
    for (int i = from; i < to; i++) {
      byte b = text[i];
      if (b <= ',' && (b == ',' || b == '"' || b == '\n' || b == '\r')) {
        return true;
      }
    }
    // Unquoted, the first is NULL and the second ends COPY's input.
    return from == to || (to - from == 2 && text[from] == '\\' && text[from + 1] == '.');
  }

  private static void quote(byte[] text, int from, int to, boolean apostrophe, RowBuffer out) {
    out.add('"');
    if (apostrophe) {
      out.add('\'');
    }
    int unwritten = from;
    for (int i = from; i < to; i++) {
      if (text[i] == '"') {
        out.add(text, unwritten, i + 1);
        unwritten = i;
      }
    }
    out.add(text, unwritten, to);
    out.add('"');
  }
}
