package io.pagekeel.internal.activities.files.ledger;

/** Where the records of one pass lie in a store. */
public record PassKeys(String pass) {
  static final String PREFIX = "pass-";

  public String directory() {
    return PREFIX + pass;
  }

  /** Where the rows of the pages move to when an export is published. */
  public String joined() {
    return directory() + "/joined";
  }

  String plan() {
    return directory() + "/plan.json";
  }

  /** Exists from the pass's beginning until a page of another snapshot is about to be committed. */
  String oneInstant() {
    return directory() + "/one-instant";
  }

  /** A line with the page's receipt, and then its rows. */
  String page(int range, long page) {
    return directory() + "/" + range + "-" + page + ".page";
  }

  /** The counter of a page's deliveries. */
  String sent(int range, long page) {
    return directory() + "/" + range + "-" + page + ".sent";
  }

  String claim(String name) {
    return directory() + "/" + name + ".claim";
  }

  /** The counter of the rows that the pass has set aside. */
  String rejected() {
    return directory() + "/rejected";
  }
}
