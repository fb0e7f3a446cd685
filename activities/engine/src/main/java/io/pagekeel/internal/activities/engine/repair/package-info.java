/** What follows from a reconciliation's report: its whole rows, and the requests to repair them. */
@NullMarked
package io.pagekeel.internal.activities.engine.repair;

import org.jspecify.annotations.NullMarked;
