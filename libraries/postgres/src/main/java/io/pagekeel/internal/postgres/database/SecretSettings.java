package io.pagekeel.internal.postgres.database;

import com.google.common.base.Strings;
import java.math.BigInteger;
import java.sql.Connection;
import java.sql.SQLException;

/**
 * Gives a transaction a setting that must stay out of the server's log. PostgreSQL may log any
 * statement with its parameters, but it logs no result. So the server draws a one-time pad and
 * returns it, and the secret is sent under that pad.
 */
final class SecretSettings {
  private static final int HEX = 16;

  private static final String DRAW_PAD =
      """
      select set_config(?, left(encode(
        sha256(uuid_send(gen_random_uuid()) || uuid_send(gen_random_uuid())), 'hex'), ?::int), true)
      """;

  /** The first four bytes that {@code varbit_send} gives are the length. */
  private static final String REMOVE_PAD =
      """
      select set_config(?, encode(substr(
        varbit_send(('x' || current_setting(?))::varbit # ('x' || ?)::varbit), 5), 'hex'), true)
      """;

  private SecretSettings() {}

  /** Takes a secret of up to 32 bytes, in hexadecimal. */
  static void set(Connection connection, String name, String secret) throws SQLException {
    String digits = Integer.toString(secret.length());
    String pad = Sql.of(DRAW_PAD, name, digits).text(connection);
    BigInteger padded = new BigInteger(secret, HEX).xor(new BigInteger(pad, HEX));
    Sql.of(REMOVE_PAD, name, name, Strings.padStart(padded.toString(HEX), secret.length(), '0'))
        .run(connection);
  }
}
