/** Goes to the sign-in page, and from there back here, once the token is no longer good or has lost its right. */
export function leaveIfSignedOut({ status }: Response): void {
  if (status !== 401 && status !== 403) return;
  location.assign(`/sign-in?${new URLSearchParams({ next: location.pathname + location.search })}`);
}
