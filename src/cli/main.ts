#!/usr/bin/env node
import cluster from 'node:cluster';
import { Command } from 'commander';
import { SetupError } from '../platform/setup-error.ts';
import { VERSION } from '../platform/version.ts';
import { declareAgents } from './commands/agents.ts';
import { declareApprovals } from './commands/approvals.ts';
import { declareCases } from './commands/cases.ts';
import { declareData } from './commands/data.ts';
import { declareFeeds } from './commands/feeds.ts';
import { declareFlights } from './commands/flights.ts';
import { declareKeys } from './commands/keys.ts';
import { declareOperators } from './commands/operators.ts';
import { declareOrders } from './commands/orders.ts';
import { declarePolicies } from './commands/policies.ts';
import { declareProducts } from './commands/products.ts';
import { declareServing } from './commands/serving.ts';
import { declareShop } from './commands/shop.ts';
import { declareStays } from './commands/stays.ts';
import { declareTravellers } from './commands/travellers.ts';

const program = new Command('tillgate')
  .description('A checkout server for AI agents.')
  .version(VERSION)
  .showHelpAfterError();

// A command loads its code from actions/ only when it is run, so that --help waits for none of it.
declareServing(program);
declareAgents(program);
declareShop(program);
declareProducts(program);
declareFlights(program);
declareStays(program);
declareOrders(program);
declareKeys(program);
declareOperators(program);
declareData(program);
declarePolicies(program);
declareApprovals(program);
declareTravellers(program);
declareFeeds(program);
declareCases(program);

try {
  await program.parseAsync();
} catch (error) {
  if (!(error instanceof SetupError)) throw error;
  console.error(error.message);
  process.exitCode = 1;
  cluster.worker?.disconnect();
}
