/** The other party certainly did nothing for this call. That says nothing about an earlier call under the same key. */
export interface NotSent {
  status: 'not_sent';
  /** For the operator. Holds no secret, token or card number. */
  cause: string;
}

/** The call may or may not have taken effect. */
export interface Unknown {
  status: 'unknown';
  cause: string;
  /** False once the party has answered 500: it would only replay that answer, so only a look-up can tell. */
  mayResend: boolean;
}
