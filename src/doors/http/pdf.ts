import type { FastifyReply } from 'fastify';
import type { PdfFile } from '../../orders/papers/papers.ts';

export const sendPdf = (reply: FastifyReply, { filename, bytes }: PdfFile): FastifyReply =>
  reply.type('application/pdf').header('content-disposition', `attachment; filename="${filename}"`).send(bytes);
