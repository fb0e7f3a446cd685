/**
 * What a snapshot of Pagekeel's holds: data files that are made of signed pages, and their proof.
 */
@NullMarked
package io.pagekeel.internal.activities.iceberg.snapshot;

import org.jspecify.annotations.NullMarked;
