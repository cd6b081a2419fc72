import type { Task } from './api.js' with { 'resolution-mode': 'import' };

import kit = require('../../../probe/driver-kit.cjs');

const { recorder } = kit;

interface Hooks {
  onBeforeCollect?(files: string[]): unknown;
  onCollected?(files: Task[]): unknown;
  onBeforeRunTask?(test: Task): unknown;
  onAfterRunTask?(test: Task): unknown;
  onAfterRunFiles?(files: Task[]): unknown;
}

function fullName(task: Task): string {
  return task.suite && !task.suite.filepath && task.suite.name ? `${fullName(task.suite)} > ${task.name}` : task.name;
}

/** Extends Vitest's test runner, inside its worker, to tell the recorder which file and test are running. */
function withRecording(Base: new (config: unknown) => Hooks): typeof Base {
  return class extends Base {
    override onBeforeCollect(files: string[]): unknown {
      recorder.refresh();
      recorder.flush();
      recorder.begin(files[0] ?? '');
      return super.onBeforeCollect?.(files);
    }

    override onCollected(files: Task[]): unknown {
      recorder.flush({ importing: true });
      return super.onCollected?.(files);
    }

    override onBeforeRunTask(test: Task): unknown {
      recorder.test = fullName(test);
      return super.onBeforeRunTask?.(test);
    }

    override onAfterRunTask(test: Task): unknown {
      recorder.test = '';
      return super.onAfterRunTask?.(test);
    }

    override async onAfterRunFiles(files: Task[]): Promise<void> {
      await super.onAfterRunFiles?.(files);
      recorder.end();
    }
  };
}

export = withRecording;
