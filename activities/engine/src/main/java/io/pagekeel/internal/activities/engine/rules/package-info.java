/** What a job remembers of the rows and columns that its dataset keeps back. */
@NullMarked
package io.pagekeel.internal.activities.engine.rules;

import org.jspecify.annotations.NullMarked;
