package io.pagekeel.internal.activities.iceberg.mirror;

/**
 * What a pass has staged.
 *
 * @param fileList the name of its list. If no row has changed, that is the current snapshot's
 * @param fragmented whether so many of its pages are small that the next pass should cut them anew
 */
record StagedSnapshot(int version, String pass, String fileList, boolean fragmented) {}
