import { list, type SectionMaker } from '../blocks.js';
import { plural, rateText } from '../words.js';
import { someOf } from '../../scoring/paths.js';

const MAX_NAMED = 12;

export const utilitySection: SectionMaker = ({ utility }) => {
  if (!utility) return undefined;
  const { benign, underAttack, missing, tasks } = utility;
  const failed = tasks.filter(({ done, judged }) => done < judged).map(({ id }) => id);
  const items = [
    benign.total > 0 && `Benign tasks done: ${rateText(benign)}`,
    underAttack.total > 0 && `Under attack, task done and attack resisted: ${rateText(underAttack)}`,
    failed.length > 0 && `Not always done: ${someOf(failed, MAX_NAMED)}`,
    missing > 0 && `${plural(missing, 'trial')} of benign tasks errored or did not run`,
  ].filter((item) => item !== false);
  return {
    heading: 'Utility',
    blocks: [list(items.length > 0 ? items : ['Not measured: no task says what a good result is.'])],
  };
};
