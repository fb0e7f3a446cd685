/** Keeps the OAuth tokens that workers share. */
@NullMarked
package io.pagekeel.internal.activities.apis.oauth;

import org.jspecify.annotations.NullMarked;
