/** Reads the definitions of a whole database, through pg_dump. */
@NullMarked
package io.pagekeel.internal.postgres.dump;

import org.jspecify.annotations.NullMarked;
