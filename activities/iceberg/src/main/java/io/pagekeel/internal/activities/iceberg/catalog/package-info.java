/** Finds and commits Iceberg tables, in a folder or through a REST catalogue. */
@NullMarked
package io.pagekeel.internal.activities.iceberg.catalog;

import org.jspecify.annotations.NullMarked;
