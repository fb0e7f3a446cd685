package io.pagekeel.internal.endpoint.tools;

import io.pagekeel.internal.contract.ErrorCode;
import io.pagekeel.internal.contract.PageFormat;
import io.pagekeel.internal.contract.Signed;
import io.pagekeel.internal.contract.SignedPage;
import io.pagekeel.internal.endpoint.cursor.PageBounds;
import io.pagekeel.internal.endpoint.dataset.Query;
import io.pagekeel.internal.endpoint.page.PageRequest;
import io.pagekeel.internal.endpoint.page.Pager;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The arguments that say which page of a listing is wanted. */
record PageCall(
    Call call,
    PageBounds bounds,
    @Nullable String cursor,
    @Nullable Integer pageSize,
    @Nullable String scope,
    @Nullable Signed earlier) {
  static PageCall of(Call call, Arguments arguments) {
    PageBounds bounds =
        new PageBounds(
            arguments.key("after"), arguments.key("until"), arguments.text("snapshot"), null);
    return new PageCall(
        call,
        bounds,
        arguments.text("cursor"),
        arguments.positive("page_size"),
        arguments.text(AgentCall.SCOPE),
        null);
  }

  /** The page's rows may be read until the reply is sent. */
  SignedPage page(Pager pager, Query query, PageFormat format, boolean forJob, List<String> notes) {
    if (cursor != null && !bounds.equals(PageBounds.START)) {
      throw ErrorCode.INVALID_ARGUMENT.error(
          "a cursor already holds after, until and snapshot",
          "Send the cursor or those arguments, not both.");
    }
    SignedPage page =
        pager.page(
            new PageRequest(
                query,
                pageSize,
                cursor,
                bounds,
                scope,
                forJob,
                format,
                call.traceId(),
                call.requestKey(),
                notes,
                earlier));
    call.exchange().reuseAfterReply(page.rows());
    return page;
  }
}
