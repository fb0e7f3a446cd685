/** Keeps Iceberg tables equal to their source. */
@NullMarked
package io.pagekeel.internal.activities.iceberg.mirror;

import org.jspecify.annotations.NullMarked;
