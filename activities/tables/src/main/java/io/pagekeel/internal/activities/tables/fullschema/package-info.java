/**
 * Gives a mirror's target all the definitions of its source, by comparing what pg_dump writes of
 * the two.
 */
@NullMarked
package io.pagekeel.internal.activities.tables.fullschema;

import org.jspecify.annotations.NullMarked;
