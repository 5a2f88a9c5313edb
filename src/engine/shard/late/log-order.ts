/** What is known of the order in which each store's records come. */
export interface LogOrder {
  /** Its format is delivered in batches, in no order. All its records have times from one clock. */
  comesInBatches(store: string): boolean;
  /** Its format or config says that it is late, or it was seen to be. What a late record may change is then kept. */
  mayBeLate(store: string): boolean;
  /** Its records have come late in the last day or two. */
  isDelayed(store: string): boolean;
}
