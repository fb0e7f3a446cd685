/** URLs, JSON and texts with placeholders, whose values stay text. */
@NullMarked
package io.pagekeel.internal.activities.engine.template;

import org.jspecify.annotations.NullMarked;
