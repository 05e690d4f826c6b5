import { type DeepPartial, VendureEntity } from '@vendure/core';
import { Column, Entity } from 'typeorm';

export type Answer =
  | { status: 'committed'; order_id: string; currency: string; total: number }
  | { status: 'declined'; message: string }
  | { status: 'canceled' };

/** What became of one of Tillgate's references. Its unique key is what makes a commit happen once. */
@Entity()
export class TillgateOutcome extends VendureEntity {
  constructor(input?: DeepPartial<TillgateOutcome>) {
    super(input);
  }

  @Column('varchar', { unique: true }) reference!: string;

  /** Null only inside the transaction that decides it. */
  @Column('simple-json', { nullable: true }) answer!: Answer | null;
}
