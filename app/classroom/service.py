"""The classroom service, which connects the repositories and notifies listeners of changes."""

from collections.abc import Callable

from ..auth.rate_limit import AttemptLimiter
from ..auth.sessions import TeacherSessions
from ..auth.teacher_key import TeacherKey
from ..identity import Principal
from ..storage.database import Database
from .answers import AnswerRepository
from .assignments import AssignmentRepository
from .experiments import ExperimentRepository
from .lesson_progress import LessonProgressRepository
from .rooms import RoomChange, RoomListener, RoomRepository
from .students import StudentRepository
from .submissions import SubmissionRepository
from .uploads import UploadRepository
from .users import UserRepository


class Classroom:
    def __init__(
        self,
        database: Database,
        teacher_key: TeacherKey,
        uploads: UploadRepository,
        on_removal: Callable[[Principal], None],
    ) -> None:
        self.database, self.teacher_key, self.uploads, self._on_removal = (
            database,
            teacher_key,
            uploads,
            on_removal,
        )
        self.sessions = TeacherSessions(database, teacher_key)
        self.join_code_limiter, self.teacher_key_limiter = AttemptLimiter(), AttemptLimiter()
        self.sign_in_code_limiter = AttemptLimiter()
        self.listeners: list[RoomListener] = []
        self.users = UserRepository(database, self._clean_up_user)
        self.rooms = RoomRepository(database, self.users, self.notify_change)
        self.students = StudentRepository(database, self.users, self.rooms, uploads, self.notify_change)
        self.assignments = AssignmentRepository(database, uploads)
        self.submissions, self.answers = SubmissionRepository(database), AnswerRepository(database)
        self.experiments = ExperimentRepository(database)
        self.lesson_progress = LessonProgressRepository(database)

    async def load(self) -> None:
        await self.sessions.load()
        await self.users.load()
        await self.rooms.load()
        await self.uploads.load()

    def notify_change(self, room_id: str, change: RoomChange) -> None:
        if change == "deleted":
            self.uploads.evict_room(room_id)
        for listener in list(self.listeners):
            listener(room_id, change)

    def _clean_up_user(self, user: Principal) -> None:
        self.uploads.evict_user(user)
        self._on_removal(user)
